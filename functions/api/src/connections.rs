//! Accepting connections, so that clients who stall cannot keep others out.
//!
//! A connection is either being answered, or waiting for its client to send a request or to read a
//! response. One that waits too long is closed, and so is the one that has waited longest when
//! there is no room for another.

use std::collections::HashMap;
use std::io::{self, IoSlice};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::Request;
use futures_util::{StreamExt, stream};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{AbortHandle, Id, JoinSet};
use tokio::time::{Instant, sleep, sleep_until};

const MAX_CONNECTIONS: u64 = 2048;

/// Of a request's head, and of what a response has ready ahead of its reader.
const BUFFER_BYTES: usize = 128 << 10;

/// How long to leave a listener alone that has failed, most likely for lack of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// Serves `router` until `stop`, and then until the requests in progress are answered.
pub(crate) async fn serve(
    listener: TcpListener,
    router: Router,
    patience: Duration,
    stop: impl Future<Output = ()>,
) -> io::Result<()> {
    // The other half is for the stores, the mirrors and the fetches.
    let room = rlimit::increase_nofile_limit(2 * MAX_CONNECTIONS)? / 2;
    let room = room.min(MAX_CONNECTIONS) as usize;

    let (stopping, stopped) = watch::channel(());
    let terms = Terms {
        router,
        patience,
        stopped,
    };
    let mut stop = pin!(stop);
    let mut open = Open::default();

    loop {
        tokio::select! {
            biased;
            () = &mut stop => break,
            Some(ended) = open.tasks.join_next_with_id() => {
                open.clocks.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
            }
            accepted = listener.accept(), if open.tasks.len() <= room => match accepted {
                Ok((socket, _)) => {
                    if open.tasks.len() >= room {
                        open.close_longest_waiting();
                    }
                    let clock = Clock::started();
                    let talk = converse(socket, clock.clone(), terms.clone());
                    let task = open.tasks.spawn(talk);
                    open.clocks.insert(task.id(), (clock, task));
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    open.close_longest_waiting();
                    sleep(ACCEPT_PAUSE).await;
                }
            },
            () = sleep(ACCEPT_PAUSE), if open.tasks.len() > room => open.close_longest_waiting(),
        }
    }

    drop((listener, stopping));
    while open.tasks.join_next().await.is_some() {}
    Ok(())
}

#[derive(Default)]
struct Open {
    tasks: JoinSet<()>,
    clocks: HashMap<Id, (Clock, AbortHandle)>,
}

impl Open {
    fn close_longest_waiting(&mut self) {
        let clocks = self.clocks.values();
        let waiting = clocks.filter_map(|(clock, task)| Some((clock.waiting_since()?, task)));
        if let Some((_, task)) = waiting.min_by_key(|&(since, _)| since) {
            task.abort();
        }
    }
}

/// What every connection is served with.
#[derive(Clone)]
struct Terms {
    router: Router,
    patience: Duration,
    stopped: watch::Receiver<()>,
}

async fn converse(socket: TcpStream, clock: Clock, mut terms: Terms) {
    // An answer in two writes must not wait for the first one's ack.
    socket.set_nodelay(true).ok();

    let router = TowerToHyperService::new(terms.router);
    let answer = service_fn(|request: Request<Incoming>| {
        let response = router.call(request.map(|body| clock.stop_after(Body::new(body))));
        async {
            let response = response.await;
            clock.restart();
            response
        }
    });
    let socket = TokioIo::new(Watched {
        socket,
        clock: clock.clone(),
    });
    let mut connection = pin!(
        http1::Builder::new()
            .max_buf_size(BUFFER_BYTES)
            .serve_connection(socket, answer)
    );

    let finish = async {
        tokio::select! {
            _ = connection.as_mut() => return,
            _ = terms.stopped.changed() => connection.as_mut().graceful_shutdown(),
        }
        connection.await.ok();
    };
    tokio::select! {
        () = finish => {}
        () = clock.runs_out(terms.patience) => {}
    }
}

/// Since when a connection has been waiting for its client, or `None` while it is being answered.
///
/// Reading does not restart it, so a request that trickles in gets no more time than a silent one.
#[derive(Clone)]
struct Clock(Arc<Mutex<Option<Instant>>>);

impl Clock {
    fn started() -> Self {
        Self(Arc::new(Mutex::new(Some(Instant::now()))))
    }

    fn waiting_since(&self) -> Option<Instant> {
        *self.0.lock()
    }

    fn restart(&self) {
        *self.0.lock() = Some(Instant::now());
    }

    /// Stops it once all of `body` has arrived.
    fn stop_after(&self, body: Body) -> Body {
        let clock = self.clone();
        let stop = move || *clock.0.lock() = None;
        if body.is_end_stream() {
            stop();
            return body;
        }

        let end = stream::poll_fn(move |_| {
            stop();
            Poll::Ready(None)
        });
        Body::from_stream(body.into_data_stream().chain(end))
    }

    async fn runs_out(&self, patience: Duration) {
        loop {
            let deadline = self.waiting_since().unwrap_or_else(Instant::now) + patience;
            if deadline <= Instant::now() {
                return;
            }
            sleep_until(deadline).await;
        }
    }
}

/// A socket that restarts a running clock whenever its client takes more of a response.
struct Watched {
    socket: TcpStream,
    clock: Clock,
}

impl AsyncRead for Watched {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_read(context, buffer)
    }
}

impl AsyncWrite for Watched {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.socket).poll_write_vectored(context, slices);
        if written.is_ready() && self.clock.waiting_since().is_some() {
            self.clock.restart();
        }
        written
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
