//! How long a request's body may take. One that never ended would count against `max_requests` for ever.

use std::cell::Cell;
use std::io;
use std::rc::Rc;
use std::time::{Duration, Instant};

use actix_web::HttpMessage;
use actix_web::dev::ServiceRequest;
use actix_web::error::PayloadError;
use futures_util::{StreamExt, stream};

/// Short enough that one address, at the default rate, cannot keep the server at its default `max_requests`.
const USUAL_WAIT: Duration = Duration::from_secs(10);
/// Signed-in leads upload files, which may take any time as long as data keeps coming.
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
const SLOWEST_BYTES_A_SECOND: u32 = 4_000;

/// Makes reading the body fail once it is late. The returned flag is set when that happens.
pub(super) fn impose(request: &mut ServiceRequest) -> Rc<Cell<bool>> {
    let late = Rc::new(Cell::new(false));
    let is_leads = request.path().starts_with("/api/v1/studies/");
    let wait = if is_leads { LONGEST_PAUSE } else { USUAL_WAIT };
    let start = (request.take_payload(), wait, late.clone());
    let body = stream::try_unfold(start, move |(mut payload, wait, late)| async move {
        let asked = Instant::now();
        let Ok(chunk) = tokio::time::timeout(wait, payload.next()).await else {
            late.set(true);
            return Err(PayloadError::Io(io::ErrorKind::TimedOut.into()));
        };
        Ok(chunk.transpose()?.map(|chunk| {
            let earned = Duration::from_secs(chunk.len() as u64) / SLOWEST_BYTES_A_SECOND
                * u32::from(is_leads);
            let wait = wait.saturating_sub(asked.elapsed()) + earned;
            (chunk, (payload, wait.min(LONGEST_PAUSE), late))
        }))
    });
    request.set_payload(body.fuse().boxed_local().into());
    late
}
