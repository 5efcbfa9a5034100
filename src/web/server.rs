//! Connections: accepting them, giving up on those that stall, and letting requests finish when the server stops.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_io_timeout::TimeoutWriter;
use tower::ServiceExt;

use super::{Site, router};

/// How long open requests may go on once the server is told to stop.
const GRACE: Duration = Duration::from_secs(20);

/// Returns whether the connection ended in good order while the server goes on.
async fn serve_connection(
    stream: &mut TcpStream,
    peer: SocketAddr,
    router: Router,
    timeout: Duration,
    stopping: &mut watch::Receiver<()>,
) -> bool {
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(timeout));
    let service = hyper::service::service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.clone().oneshot(request)
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(timeout);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(Box::pin(stream)), service));
    tokio::select! {
        ended = connection.as_mut() => return ended.is_ok(),
        _ = stopping.changed() => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
    false
}

async fn serve_and_drain(
    mut stream: TcpStream,
    peer: SocketAddr,
    router: Router,
    timeout: Duration,
    mut stopping: watch::Receiver<()>,
) {
    let _ = stream.set_nodelay(true);
    if serve_connection(&mut stream, peer, router, timeout, &mut stopping).await {
        // Closing on unread data resets the connection, and a client that is still sending would lose its refusal.
        let drain = async { tokio::io::copy(&mut stream, &mut tokio::io::sink()).await };
        tokio::select! { _ = tokio::time::timeout(timeout, drain) => {}, _ = stopping.changed() => {} }
    }
}

/// Serves until `stop` completes, and then closes the app.
pub async fn serve(listener: TcpListener, site: Arc<Site>, stop: impl Future<Output = ()>) {
    let router = router(&site);
    let stopping = watch::Sender::new(());
    let mut connections = JoinSet::new();
    let mut stop = pin!(stop);
    loop {
        tokio::select! {
            () = stop.as_mut() => break,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept(), if connections.len() < site.options.connections => match accepted {
                Ok((stream, peer)) => {
                    connections.spawn(serve_and_drain(stream, peer, router.clone(), site.options.timeout, stopping.subscribe()));
                }
                Err(error) => {
                    tracing::warn!("A connection could not be accepted: {error}");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            },
        }
    }
    drop(listener);
    stopping.send_replace(());
    if tokio::time::timeout(GRACE, async { while connections.join_next().await.is_some() {} }).await.is_err() {
        tracing::warn!("Some requests did not finish in time, and were cut off");
    }
    connections.shutdown().await;
    site.app.stop().await;
}
