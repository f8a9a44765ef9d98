//! The connection pool.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use deadpool::managed::QueueMode;
use diesel::ConnectionError;
use diesel_async::AsyncPgConnection;
use diesel_async::pooled_connection::deadpool::{Pool, PoolError};
use diesel_async::pooled_connection::{
    AsyncDieselConnectionManager, ManagerConfig, RecyclingMethod,
};
use tokio::runtime::Handle;

use crate::error::with_causes;
use crate::liveness::unless_frozen;
use crate::target::Target;
use crate::{Conn, Result, StoreError};

const POOL_SIZE: usize = 16;
const WAIT_LIMIT: Duration = Duration::from_secs(20);
/// A queue that moves is worth waiting in. One that has not moved for this long is not.
pub const STALL_LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Db {
    pool: Pool<AsyncPgConnection>,
    pub(super) target: Arc<Target>,
    grants: Arc<AtomicU64>,
    /// Where the connections live.
    home: Option<Handle>,
}

impl Db {
    /// Connections are made when first needed.
    pub fn new(url: &str) -> Result<Self> {
        Self::pooling(Target::parse(url)?.into(), POOL_SIZE)
    }

    /// The same database through connections that nothing else waits for.
    pub fn reserved(&self, connections: usize) -> Result<Self> {
        Self::pooling(self.target.clone(), connections)
    }

    /// The same database through connections that run this statement first.
    pub(super) fn with_setup(&self, setup: &'static str) -> Result<Self> {
        let mut target = Target::clone(&self.target);
        target.setup = Some(setup);
        Self::pooling(target.into(), 1)
    }

    fn pooling(target: Arc<Target>, size: usize) -> Result<Self> {
        let mut config = ManagerConfig::default();
        // A closed connection is noticed without a test query, which would double a vote's cost.
        config.recycling_method = RecyclingMethod::Fast;
        // A web thread ends as soon as it has drained, and must not take the others' connections along.
        let home = Handle::try_current().ok();
        let (runtime, wanted) = (home.clone(), target.clone());
        config.custom_setup = Box::new(move |_| {
            let runtime = runtime.clone().unwrap_or_else(Handle::current);
            let connecting = runtime.spawn(wanted.clone().connect());
            Box::pin(async {
                connecting
                    .await
                    .map_err(|error| ConnectionError::BadConnection(error.to_string()))?
            })
        });
        let manager = AsyncDieselConnectionManager::new_with_config("", config);
        // The connection that worked last has its plans made and its caches warm.
        let pool = Pool::builder(manager)
            .max_size(size)
            .queue_mode(QueueMode::Lifo)
            .build();
        let pool = pool.map_err(|error| StoreError::Failed(error.to_string()))?;
        Ok(Self {
            pool,
            target,
            grants: Arc::default(),
            home,
        })
    }

    /// Runs work of many short statements on the threads that the connections live on, which saves
    /// waking another thread twice for each. It goes on even if its caller is dropped.
    pub async fn spawn_on_pool<T: Send + 'static, E: From<StoreError> + Send + 'static>(
        &self,
        work: impl Future<Output = std::result::Result<T, E>> + Send + 'static,
    ) -> std::result::Result<T, E> {
        let home = self.home.clone().unwrap_or_else(Handle::current);
        home.spawn(work)
            .await
            .map_err(|error| StoreError::Failed(error.to_string()))?
    }

    /// Connections in use, and callers who wait for one.
    pub fn demand(&self) -> (usize, usize) {
        let status = self.pool.status();
        (status.size.saturating_sub(status.available), status.waiting)
    }

    pub async fn connect(&self) -> Result<Conn> {
        let (mut turn, since) = (pin!(self.pool.get()), Instant::now());
        let object = loop {
            let grants = self.grants.load(Relaxed);
            if let Ok(got) = tokio::time::timeout(STALL_LIMIT, &mut turn).await {
                break got.map_err(|error| match error {
                    PoolError::Backend(cause) => StoreError::Unavailable(cause.to_string()),
                    other => StoreError::Unavailable(with_causes(&other)),
                })?;
            }
            let is_stalled = self.grants.load(Relaxed) == grants
                && self.demand().0 >= self.pool.status().max_size;
            if is_stalled || since.elapsed() > WAIT_LIMIT {
                return Err(StoreError::Unavailable("every connection is busy".into()));
            }
        };
        self.grants.fetch_add(1, Relaxed);
        Ok(Conn::new(object, self.target.clone()))
    }

    pub async fn begin(&self) -> Result<Conn> {
        let mut conn = self.connect().await?;
        conn.begin().await?;
        Ok(conn)
    }

    /// A read-only transaction in which every query sees the same moment.
    pub async fn snapshot(&self) -> Result<Conn> {
        let mut conn = self.connect().await?;
        conn.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            .await?;
        Ok(conn)
    }

    /// Gives the work up if PostgreSQL stops answering. A pooled connection does so by itself.
    pub async fn unless_frozen<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        Ok(unless_frozen(&self.target, work).await?)
    }

    /// A connection of its own, which can `COPY`. It blocks, so keep it off async threads, and
    /// wait for it with [`Self::unless_frozen`].
    pub(crate) fn blocking_client(&self) -> Result<postgres::Client> {
        self.target.connect_blocking()
    }
}
