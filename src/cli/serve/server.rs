//! HTTP: who is answered, how much work runs at once, and what every answer says of itself.

use std::net::{IpAddr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::Semaphore;

use super::question::Parameters;
use super::site::{Reply, Site};

/// Requests that are worked on at once. Further ones wait for a place, but no longer than `PATIENCE`.
const MAX_AT_ONCE: usize = 32;
const PATIENCE: Duration = Duration::from_secs(10);
/// Room for two long texts in an address.
const MAX_QUERY_BYTES: usize = 60_000;

/// No page loads anything from elsewhere, and no other site can load or frame what is here.
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "private, no-cache"),
];

/// The `Host`s that are answered. Another site can point a name of its own at this machine, and would
/// then be allowed to read the answers.
pub(super) struct Hosts {
    pub names: Vec<String>,
    pub is_loopback: bool,
}

impl Hosts {
    fn allow(&self, request: &Request) -> bool {
        let given = request
            .headers()
            .get(header::HOST)
            .and_then(|host| Authority::try_from(host.as_bytes()).ok());
        given.is_some_and(|authority| {
            match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
                _ if self.names.iter().any(|name| name.eq_ignore_ascii_case(authority.host())) => {
                    true
                }
                Ok(address) => address.is_loopback() || !self.is_loopback,
                Err(_) => authority.host().eq_ignore_ascii_case("localhost"),
            }
        })
    }
}

struct Server {
    site: Mutex<Arc<Site>>,
    hosts: Hosts,
    places: Arc<Semaphore>,
    /// Each request has threads of its own. In a shared pool, a long search would hold up short ones.
    idle_pools: Mutex<Vec<ThreadPool>>,
}

impl Server {
    /// The models as they are now. A request that is under way keeps those that it has.
    fn site(&self) -> Arc<Site> {
        let mut site = self.site.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(renewed) = site.renewed() {
            *site = renewed.into();
        }
        site.clone()
    }
}

/// Answers until the process is stopped.
pub(super) fn run(listener: TcpListener, site: Site, hosts: Hosts) -> std::io::Result<()> {
    let server = Server {
        site: Mutex::new(site.into()),
        hosts,
        places: Semaphore::new(MAX_AT_ONCE).into(),
        idle_pools: Mutex::default(),
    };
    let router = axum::Router::new().fallback(respond).with_state(Arc::new(server));
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime
        .block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await })
}

async fn respond(State(server): State<Arc<Server>>, request: Request) -> Response {
    let Reply { status, kind, download, body } = reply(server, request).await;
    let disposition = download
        .map(|name| [(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""))]);
    (status, HEADERS, [(header::CONTENT_TYPE, kind)], disposition, body).into_response()
}

async fn reply(server: Arc<Server>, request: Request) -> Reply {
    if !server.hosts.allow(&request) {
        return Reply::refusal(
            StatusCode::FORBIDDEN,
            "this host name is not served. Use the address that was printed, or --allow-host",
        );
    }
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return Reply::refusal(StatusCode::METHOD_NOT_ALLOWED, "only GET is served");
    }
    let (path, query) =
        (request.uri().path().to_owned(), request.uri().query().unwrap_or_default());
    if query.len() > MAX_QUERY_BYTES {
        let problem = format!(
            "the query has over {MAX_QUERY_BYTES} bytes. Use the command line for long texts"
        );
        return Reply::refusal(StatusCode::URI_TOO_LONG, &problem);
    }
    let parameters = Parameters::parse(query);
    let Ok(Ok(place)) = tokio::time::timeout(PATIENCE, server.places.clone().acquire_owned()).await
    else {
        return Reply::refusal(
            StatusCode::SERVICE_UNAVAILABLE,
            "too many requests are being worked on. Try again",
        );
    };
    // The work goes on if its client leaves, and so it keeps the place.
    let work = tokio::task::spawn_blocking(move || {
        let pools = || server.idle_pools.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = pools().pop();
        let pool = idle.or_else(|| ThreadPoolBuilder::new().build().ok())?;
        let reply = pool.install(|| server.site().reply(&path, &parameters));
        pools().push(pool);
        drop(place);
        Some(reply)
    });
    work.await.ok().flatten().unwrap_or_else(|| {
        Reply::refusal(StatusCode::INTERNAL_SERVER_ERROR, "the server could not answer")
    })
}
