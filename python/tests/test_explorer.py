"""`lexassoc serve`: its API over real HTTP, and each of its screens in real Chromium."""

import concurrent.futures
import http.client
import json
import os
import pathlib
import shutil
import subprocess
import sys
import urllib.parse
import xml.etree.ElementTree

import lexassoc
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

COMMAND = [sys.executable, "-m", "lexassoc"]
DEMO = pathlib.Path(__file__).parents[2] / "demo" / "corpus.txt"
HOSTILE = "Tea <script>window.hacked=1</script> <img src=x onerror=alert(1)> and coffee."


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    texts = [*DEMO.read_text().splitlines(), HOSTILE, *["שלום עולם גדול מאוד"] * 6]
    records = [{"text": text, "date": f"{2001 + n % 3}-05-01"} for n, text in enumerate(texts)]
    settings = {"index": True, "fields": "date", "min_count": 1, "min_pair_count": 1}
    full = lexassoc.build(records, folder / "full", progress=False, **settings)
    lexassoc.add_vectors(full, 16, progress=False)
    lexassoc.build(texts + ["Green tea and rice."] * 80, folder / "plain", progress=False)
    return folder


@pytest.fixture(scope="module")
def address(models):
    command = [*COMMAND, "serve", "full", "plain", "--port", "0"]
    with subprocess.Popen(command, cwd=models, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.kill()


def get(address, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urllib.parse.urlparse(address).netloc)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


@pytest.mark.parametrize(
    ("query", "arguments"),
    [
        ("pair?a=tea&b=coffee&measure=g2,cosine", "pair full tea coffee --measure g2,cosine"),
        ("pair?b=-tea&a=x&model=plain", "pair plain -- x -tea"),
        ("neighbors?word=tea&k=3&where=date%3D2002", "neighbors full tea -k 3 --where date=2002"),
        ("similar?word=tea&word=milk&minus=cup", "similar full tea milk --minus cup"),
        ("frequency?item=tea&item=doc*", "frequency full tea doc*"),
        ("collocates?item=tea&left=0&overlaps=1", "collocates full tea --left 0 --overlaps"),
        ("concordance?item=tea&with=coffee&n=2", "concordance full tea --with coffee -n 2"),
        ("trend?item=tea&by=date&per=year", "trend full tea --by date --per year"),
        ("compare?a=plain&b=full&word=tea&k=2", "compare plain full tea -k 2"),
        ("cohesion?a=tea&b=coffee&explain", "cohesion full tea coffee --explain"),
        ("info?top=2", "info full --top 2"),
    ],
)
def test_the_api_gives_the_commands_json(address, models, query, arguments):
    name, *rest = arguments.split()
    expected = subprocess.check_output([*COMMAND, name, "--json", *rest], cwd=models, text=True)
    assert get(address, f"/api/{query}").text == expected != ""


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/api/neighbors?word=cofee", 400, "Close spellings: coffee"),
        ("/api/pair?input=manifest.json", 400, "no parameter"),
        ("/api/cohesion?a=x&b=y&stopwords=full/manifest.json", 400, "no parameter"),
        ("/api/trend?item=tea&by=date&output=x.svg", 400, "no parameter"),
        ("/api/info?model=./full", 400, "only: full, plain"),
        ("/api/concordance?item=tea&n=1001", 400, "at most 1000"),
        ("/api/frequency?item=" + "a|" * 300, 400, "at most 500 bytes"),
        ("/api/build", 404, "nothing is here"),
        ("/full/manifest.json", 404, "nothing is here"),
        ("/texts?a=" + "a" * 61_000, 414, "60000 bytes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_it_refuses(address, path, status, cause):
    response = get(address, path)
    assert response.status == status
    assert cause in (json.loads(response.text)["error"] if "/api/" in path else response.text)


def test_it_answers_only_this_machine(address):
    assert address.startswith("http://127.0.0.1:")
    assert get(address, "/", Host="attacker.example").status == 403
    assert get(address, "/", "POST").status == 405
    response = get(address, "/api/info", Host="localhost:80", Origin="http://attacker.example")
    assert response.status == 200
    assert response.getheader("Access-Control-Allow-Origin") is None
    with concurrent.futures.ThreadPoolExecutor(48) as pool:
        answers = pool.map(lambda _: get(address, "/api/collocates?item=tea").text, range(96))
        assert len(set(answers)) == 1


@pytest.fixture(scope="module")
def chromium():
    driver = shutil.which("chromedriver")
    if driver is None:
        pytest.skip("no browser was found: install chromium and its chromedriver")
    options = webdriver.ChromeOptions()
    options.add_argument("--headless")
    options.add_argument("--window-size=1200,900")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root otherwise
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


class Screen:
    def __init__(self, browser, address):
        self.browser, self.address = browser, address

    def open(self, path):
        self.browser.get(self.address + path)

    def wait(self, condition):
        return WebDriverWait(self.browser, 20).until(lambda _: condition())

    def find(self, selector):
        return self.wait(lambda: self.browser.find_element(By.CSS_SELECTOR, selector))

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.browser.execute_script(script, selector)

    def arrive(self, part):
        state = "return location.href.includes(arguments[0]) && document.readyState"
        self.wait(lambda: self.browser.execute_script(state, part) == "complete")

    def download(self, selector):
        return get(self.address, self.find(selector).get_dom_attribute("href")).text


@pytest.fixture
def screen(chromium, address):
    yield Screen(chromium, address)
    assert chromium.get_log("browser") == []


def test_a_word_from_the_keyboard(screen):
    screen.open("")
    screen.find("[name=item]").send_keys("cof")
    assert screen.find("datalist option[value=coffee]")
    screen.find("[name=item]").send_keys("ee", Keys.ENTER)
    screen.arrive("item=cofee")
    screen.find(".problem a").send_keys(Keys.ENTER)
    screen.arrive("item=coffee")
    assert "tea" in screen.texts("#neighbours td:first-child")
    assert screen.texts("#collocates .positions") and screen.texts("#similar-words li")
    assert {match.lower() for match in screen.texts("#lines mark")} == {"coffee"}
    screen.find("#neighbours th button").send_keys(Keys.ENTER)
    words = screen.texts("#neighbours td:first-child")
    assert words == sorted(words, key=lambda word: word.replace("é", "e"))
    assert screen.download("#neighbours .download").startswith("word,pnpmi,score,count\r\n")


def test_choices_and_the_graph_have_addresses(screen):
    screen.open("word?item=tea")
    Select(screen.find("[name=span_measure]")).select_by_value("g2")
    screen.arrive("span_measure=g2")
    assert "g2" in screen.texts("#collocates th")
    screen.find("#graph text.word").click()
    screen.arrive("grow=")
    assert len(screen.texts("#graph .cue")) == 2
    figure = xml.etree.ElementTree.fromstring(screen.download("#graph .download"))
    assert figure.tag == "{http://www.w3.org/2000/svg}svg"
    screen.browser.back()
    screen.wait(lambda: screen.texts("#graph .cue") == ["tea"])
    screen.find("[name=where]").send_keys("date=2002", Keys.ENTER)
    screen.arrive("where=")
    assert all(source.startswith("2002") for source in screen.texts("#lines cite"))


def test_a_pair_has_measures_a_trend_and_pages_of_text(screen):
    screen.open("pair?a=tea&b=coffee")
    assert len(screen.texts("#measures tr")) == 11
    assert {"2001", "2003"} <= set(screen.texts("#trend text"))
    screen.open("pair?a=tea&b=script")
    assert screen.texts("#paragraphs p") == [HOSTILE]
    assert screen.browser.execute_script("return window.hacked") is None
    screen.open("pair?a=the&b=and")
    first = screen.texts("#paragraphs p")
    screen.find("[rel=next]").click()
    screen.arrive("skip=15")
    assert len(first) == 15 and screen.texts("#paragraphs p") != first


def test_texts_and_stories(screen):
    screen.open("texts")
    screen.find("[name=a]").send_keys("The nurse called a doctor.")
    screen.find("[name=b]").send_keys("<b>He came to the hospital.")
    screen.find("form > button").click()
    screen.arrive("a=The")
    assert screen.texts("#first-text td:first-child")
    assert screen.texts("#cohesion blockquote")[1].startswith("<b>He")
    assert "doctor – hospital" in screen.texts("#cohesion .sortable td")
    assert "doctor,hospital," in screen.download("#cohesion .download")
    story = "Ann planned a picnic. Her friends came. The day was lovely. They laughed."
    endings = {"ending1": "Ann hated it.", "ending2": "Ann was glad."}
    screen.open("story?" + urllib.parse.urlencode({"story": story, **endings}))
    assert screen.texts(".verdict b") == ["ending 2 by sentiment_sign"]
    assert "Ann was glad." in screen.texts(".chosen td")


def test_two_models_and_one_without_its_parts(screen, models):
    screen.open("compare")
    assert "rice" in screen.texts("#key-words td") and "rice" in screen.texts("svg text")
    screen.open("word?item=tea&model=plain")
    assert screen.texts("#similar-words code") == ["lexassoc vectors plain"]
    assert "--index" in screen.find("#collocates code").text
    assert "rice" in screen.texts("#neighbours td")
    lexassoc.add_vectors(models / "plain", 8, progress=False)
    screen.browser.refresh()
    assert screen.texts("#similar-words li")


def test_a_narrow_window_and_right_to_left_text(screen):
    size = {"width": 380, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    screen.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    for path in ("", "pair?a=tea&b=coffee", "compare", "texts?a=tea&b=milk", "word?item=עולם"):
        screen.open(path)
        assert screen.browser.execute_script("return document.documentElement.scrollWidth") <= 380
    before, match, after = (
        screen.find(f"#lines {s}").rect["x"] for s in (".before", "mark", ".after")
    )
    assert before > match > after
    screen.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
