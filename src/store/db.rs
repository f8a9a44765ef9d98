//! The connection pool, transactions, and what can go wrong with them.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use deadpool::managed::QueueMode;
use diesel::ConnectionError;
use diesel::result::{DatabaseErrorKind, Error as DieselError};
use diesel_async::pooled_connection::deadpool::{Object, Pool, PoolError};
use diesel_async::pooled_connection::{
    AsyncDieselConnectionManager, ManagerConfig, RecyclingMethod,
};
use diesel_async::{AsyncPgConnection, SimpleAsyncConnection};
use futures_util::future::BoxFuture;
use tokio::runtime::Handle;

use super::Result;
use super::liveness::unless_frozen;
use super::target::Target;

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

/// A pooled connection. Dropping it inside a transaction rolls that back.
///
/// Hold one at a time: tasks that each wait for a second can starve the pool.
pub struct Conn {
    object: Option<Object<AsyncPgConnection>>,
    target: Arc<Target>,
    in_transaction: bool,
    /// A statement's future can be dropped, as when a job is cancelled. The pool's next user must
    /// not queue behind that statement.
    in_statement: bool,
}

#[derive(Debug)]
pub enum StoreError {
    /// A unique constraint, by name, refused a row.
    Duplicate(String),
    /// PostgreSQL cannot hold the value, such as text with a NUL in it.
    BadValue(String),
    /// Trying again may work.
    Unavailable(String),
    /// The database cannot be used as it is set up. The message says what to do.
    Unsuitable(String),
    Failed(String),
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
    pub async fn beside<T: Send + 'static, E: From<StoreError> + Send + 'static>(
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
        Ok(Conn {
            object: Some(object),
            target: self.target.clone(),
            in_transaction: false,
            in_statement: false,
        })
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
        unless_frozen(&self.target, work).await
    }

    /// A connection of its own, which can `COPY`. It blocks, so keep it off async threads, and
    /// wait for it with [`Self::unless_frozen`].
    pub fn blocking_client(&self) -> Result<postgres::Client> {
        self.target.connect_blocking()
    }
}

impl Conn {
    pub async fn begin(&mut self) -> Result<()> {
        // The locking rules rely on this level, whatever an outside server's default is.
        self.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED")
            .await
    }

    pub(super) async fn begin_with(&mut self, statements: &str) -> Result<()> {
        self.in_transaction = true;
        self.run(statements).await
    }

    pub async fn commit(&mut self) -> Result<()> {
        self.run("COMMIT").await?;
        self.in_transaction = false;
        Ok(())
    }

    pub async fn roll_back(&mut self) -> Result<()> {
        self.run("ROLLBACK").await?;
        self.in_transaction = false;
        Ok(())
    }

    pub async fn ping(&mut self) -> Result<()> {
        self.run("SELECT").await
    }

    pub(super) async fn run(&mut self, statements: &str) -> Result<()> {
        self.statement(|raw| Box::pin(async { Ok(raw.batch_execute(statements).await?) }))
            .await
    }

    /// Everything that is sent passes here.
    pub(super) async fn statement<'a, T>(
        &'a mut self,
        send: impl FnOnce(&'a mut AsyncPgConnection) -> BoxFuture<'a, Result<T>>,
    ) -> Result<T> {
        self.in_statement = true;
        let raw = self.object.as_mut().expect("present until dropped");
        let reply = unless_frozen(&self.target, send(raw)).await??;
        self.in_statement = false;
        Ok(reply)
    }
}

impl Drop for Conn {
    fn drop(&mut self) {
        let unfinished = self.in_transaction || self.in_statement;
        let Some(object) = self.object.take().filter(|_| unfinished) else {
            return;
        };
        let (mut unfinished, target) = (Unfinished(Some(object)), self.target.clone());
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn(async move { unless_frozen(&target, unfinished.roll_back()).await });
        }
    }
}

/// A connection with a transaction or a statement open. It goes back to the pool once a rollback is answered.
struct Unfinished(Option<Object<AsyncPgConnection>>);

impl Unfinished {
    async fn roll_back(&mut self) {
        if let Some(object) = &mut self.0
            && object.batch_execute("ROLLBACK").await.is_ok()
        {
            self.0 = None;
        }
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        drop(self.0.take().map(Object::take));
    }
}

impl From<DieselError> for StoreError {
    fn from(error: DieselError) -> Self {
        let DieselError::DatabaseError(kind, info) = &error else {
            return Self::Failed(error.to_string());
        };
        let message = info.message().to_owned();
        let state = info
            .sqlstate()
            .map(|state| state.to_string())
            .unwrap_or_default();
        match kind {
            DatabaseErrorKind::ClosedConnection | DatabaseErrorKind::UnableToSendCommand => {
                Self::Unavailable(message)
            }
            _ => Self::of_state(&state, info.constraint_name(), message),
        }
    }
}

impl StoreError {
    /// From PostgreSQL's five-character code.
    pub(super) fn of_state(state: &str, constraint: Option<&str>, message: String) -> Self {
        match (state, state.get(..2)) {
            ("23505", _) => Self::Duplicate(constraint.unwrap_or_default().to_owned()),
            ("22021" | "22P05", _) => Self::BadValue(message),
            // Deadlocks, exhausted resources and shutdowns.
            (_, Some("40" | "53" | "57")) => Self::Unavailable(message),
            _ => Self::Failed(message),
        }
    }
}

/// Drivers keep the useful part, such as "connection refused", in the error's causes.
pub(super) fn with_causes(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        let cause = cause.to_string();
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}
