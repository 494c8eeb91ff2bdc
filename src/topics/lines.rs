//! Topics as programs print them: one a line, or under labels.

use lexassoc_files::{Result, TextFile};

use super::entries::{Topic, is_weight, word, words};
use super::literal::Literal;

const REMEDY: &str = "Write each topic's words on one line, after a label like \"Topic 1:\"; name \
                      columns of topics Topic 1, Topic 2; or name a column of words with `columns`";

/// A line and its number.
pub(super) type Line<'a> = (u64, &'a str);

/// A topic's number and what follows it, in a line like `Topic 3: …`, `topic #3 (0.1): …`,
/// `Topic: 3`, `3: …` or stm's `Topic 3 Top Words:`.
pub(super) fn label(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let is_named = line.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("topic"));
    let numbered =
        if is_named { line[5..].trim_start_matches([' ', '#', ':', '_', '.']) } else { line };
    let digits = numbered.strip_prefix('-').unwrap_or(numbered);
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    let id =
        Some(&numbered[..numbered.len() - rest.len()]).filter(|_| rest.len() < digits.len())?;
    match rest.split_once(':') {
        _ if is_named && rest.trim_matches([',', ';', '\t']).is_empty() => Some((id, "")),
        Some((_, words)) if is_named => Some((id, words.trim())),
        Some(("", words)) if words.starts_with([' ', '\t']) => Some((id, words.trim())),
        _ => None,
    }
}

pub(super) fn read(file: &TextFile, lines: &[Line]) -> Result<Vec<Topic>> {
    let Some(first) = lines.iter().position(|(_, line)| label(line).is_some()) else {
        return unlabelled(file, lines);
    };
    if let [(number, title), ..] = lines[..first] {
        file.note(format_args!("line {number} is taken for a title: {title:?}"));
    }
    let blocks = lines[first..].chunk_by(|_, (_, next)| label(next).is_none());
    blocks.map(|block| labelled(file, block)).collect()
}

/// A label, and the lines up to the next.
fn labelled(file: &TextFile, block: &[Line]) -> Result<Topic> {
    let (id, beside) = label(block[0].1).unwrap_or_default();
    let below: Vec<_> = block[1..].iter().map(|(_, line)| line.trim()).collect();
    // stm ranks a topic's words in four ways, and this is the one that other programs use.
    let likeliest = below.iter().find_map(|line| line.strip_prefix("Highest Prob:"));
    let entries = match (beside, &below[..], likeliest) {
        (_, [], _) => words(beside),
        ("", _, Some(line)) => words(line),
        ("", [line], _) => words(line.strip_prefix("Words:").unwrap_or(line)),
        ("", _, _) if below.iter().all(|line| !word(line).contains([' ', '\t', ','])) => {
            below.into_iter().map(word).collect()
        }
        _ => return Err(file.error(Some(block[1].0), format!("this line has no label. {REMEDY}"))),
    };
    Ok(Topic::new(Some(id), entries))
}

fn unlabelled(file: &TextFile, lines: &[Line]) -> Result<Vec<Topic>> {
    let mut topics: Vec<_> = lines.iter().map(|(_, line)| of_line(line)).collect();
    let number = |topic: &Topic| topic.words.first()?.parse::<i64>().ok();
    let counts_up =
        |pair: &[Topic]| number(&pair[0]).is_some_and(|n| number(&pair[1]) == n.checked_add(1));
    if topics.len() > 1 && topics.windows(2).all(counts_up) {
        topics.iter_mut().for_each(|topic| topic.id = Some(topic.words.remove(0)));
    }
    // Each of these is the mark of a table or a printout, which would give scores of nonsense.
    let is_odd = |entry: &String| {
        is_weight(entry) || entry.len() > 1 && entry.contains(['[', ']', '{', '}', '*', '='])
    };
    let later = topics.get(1..).filter(|later| !later.is_empty()).unwrap_or(&topics);
    let is_header = |topic: &Topic| {
        topic
            .words
            .iter()
            .take(2)
            .any(|entry| entry.eq_ignore_ascii_case("topic") || label(entry).is_some())
    };
    let is_table =
        topics.len() > 1 && (is_header(&topics[0]) || later.iter().all(|t| number(t).is_some()));
    if is_table
        || has_names_above(&topics)
        || !topics.is_empty() && later.iter().all(|topic| topic.words.iter().any(is_odd))
    {
        let problem = format!("this is no layout of topics that lexassoc knows. {REMEDY}");
        return Err(file.error(Some(lines[0].0), problem));
    }
    Ok(topics)
}

/// Whether the first line is unlike the others, as a header is: it names a column of numbers, or it
/// alone has capitals.
fn has_names_above(lines: &[Topic]) -> bool {
    let [first, later @ ..] = lines else { return false };
    let is_number = |entry: &String| entry.replace(',', ".").parse().is_ok_and(f64::is_finite);
    let has_numbers = |column| {
        2 * later.iter().filter(|row| row.words.get(column).is_some_and(is_number)).count()
            > later.len()
    };
    let is_capitalised = |entry: &String| entry.starts_with(char::is_uppercase);
    later.len() > 1
        && (!first.words.iter().any(is_number) && (0..first.words.len()).any(has_numbers)
            || first.words.iter().all(is_capitalised)
                && !later.iter().any(|row| row.words.iter().any(is_capitalised)))
}

fn of_line(line: &str) -> Topic {
    if let Some(topic) = Literal::parse(line).and_then(|value| Topic::of_literal(None, &value)) {
        return topic;
    }
    let entries = words(line);
    match &entries[..] {
        // MALLET's topic keys: the number, perhaps a weight, and one field of words.
        [id, last] | [id, _, last]
            if id.parse::<i64>().is_ok()
                && last.contains(' ')
                && (entries.len() == 2 || entries[1].parse::<f64>().is_ok()) =>
        {
            Topic::new(Some(id), words(last))
        }
        _ => Topic::new(None, entries),
    }
}
