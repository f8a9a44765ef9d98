//! A pooled connection, which diesel's queries run on.

use std::sync::Arc;

use diesel::QueryResult;
use diesel::pg::Pg;
use diesel::query_builder::{AsQuery, QueryFragment, QueryId};
use diesel::result::{DatabaseErrorKind, Error as DieselError};
use diesel_async::pooled_connection::deadpool::Object;
use diesel_async::{AsyncConnectionCore, AsyncPgConnection, SimpleAsyncConnection};
use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use tokio::runtime::Handle;

use crate::Result;
use crate::liveness::unless_frozen;
use crate::target::Target;

type Row = <AsyncPgConnection as AsyncConnectionCore>::Row<'static, 'static>;
type Rows<'a> = BoxStream<'a, QueryResult<Row>>;

/// Dropping it inside a transaction rolls that back.
///
/// Hold one at a time: tasks that each wait for a second can starve the pool.
pub struct Conn {
    object: Option<Object<AsyncPgConnection>>,
    watch: StatementWatch,
    in_transaction: bool,
}

impl Conn {
    pub(crate) fn new(object: Object<AsyncPgConnection>, target: Arc<Target>) -> Self {
        Self {
            object: Some(object),
            watch: StatementWatch {
                target,
                in_statement: false,
            },
            in_transaction: false,
        }
    }

    pub async fn begin(&mut self) -> Result<()> {
        // The locking rules rely on this level, whatever an outside server's default is.
        self.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED")
            .await
    }

    pub(crate) async fn begin_with(&mut self, statement: &str) -> Result<()> {
        self.in_transaction = true;
        Ok(self.batch_execute(statement).await?)
    }

    pub async fn commit(&mut self) -> Result<()> {
        self.batch_execute("COMMIT").await?;
        self.in_transaction = false;
        Ok(())
    }

    pub async fn roll_back(&mut self) -> Result<()> {
        self.batch_execute("ROLLBACK").await?;
        self.in_transaction = false;
        Ok(())
    }

    pub async fn ping(&mut self) -> Result<()> {
        Ok(self.batch_execute("SELECT").await?)
    }

    fn parts(&mut self) -> (&mut AsyncPgConnection, &mut StatementWatch) {
        (
            self.object.as_mut().expect("present until dropped"),
            &mut self.watch,
        )
    }
}

impl SimpleAsyncConnection for Conn {
    async fn batch_execute(&mut self, statements: &str) -> QueryResult<()> {
        let (raw, watch) = self.parts();
        watch
            .statement(Box::pin(raw.batch_execute(statements)))
            .await
    }
}

impl AsyncConnectionCore for Conn {
    type ExecuteFuture<'conn, 'query> = BoxFuture<'conn, QueryResult<usize>>;
    type LoadFuture<'conn, 'query> = BoxFuture<'conn, QueryResult<Rows<'conn>>>;
    type Stream<'conn, 'query> = Rows<'conn>;
    type Row<'conn, 'query> = Row;
    type Backend = Pg;

    fn load<'conn, 'query, T>(&'conn mut self, source: T) -> Self::LoadFuture<'conn, 'query>
    where
        T: AsQuery + 'query,
        T::Query: QueryFragment<Pg> + QueryId + 'query,
    {
        let (raw, watch) = self.parts();
        watch.rows(raw.load(source))
    }

    fn execute_returning_count<'conn, 'query, T>(
        &'conn mut self,
        source: T,
    ) -> Self::ExecuteFuture<'conn, 'query>
    where
        T: QueryFragment<Pg> + QueryId + 'query,
    {
        let (raw, watch) = self.parts();
        watch.statement(raw.execute_returning_count(source))
    }
}

/// Every statement passes here, so that none waits on a frozen server for ever.
struct StatementWatch {
    target: Arc<Target>,
    /// A statement's future can be dropped, as when a job is cancelled. The pool's next user must
    /// not queue behind that statement.
    in_statement: bool,
}

impl StatementWatch {
    fn statement<'a, T: Send + 'a>(
        &'a mut self,
        reply: BoxFuture<'a, QueryResult<T>>,
    ) -> BoxFuture<'a, QueryResult<T>> {
        Box::pin(async move {
            self.in_statement = true;
            let reply = self.wait(reply).await?;
            self.in_statement = false;
            Ok(reply)
        })
    }

    /// It reads one row ahead, so that the last row comes only once its statement has committed.
    fn rows<'a>(
        &'a mut self,
        reply: BoxFuture<'a, QueryResult<Rows<'static>>>,
    ) -> BoxFuture<'a, QueryResult<Rows<'a>>> {
        Box::pin(async move {
            self.in_statement = true;
            let mut rows = self.wait(reply).await?;
            let first = self.next_row(&mut rows).await?;
            let rows =
                stream::try_unfold((self, rows, first), |(watch, mut rows, row)| async move {
                    let Some(row) = row else { return Ok(None) };
                    let next = watch.next_row(&mut rows).await?;
                    Ok(Some((row, (watch, rows, next))))
                });
            Ok(rows.boxed())
        })
    }

    async fn next_row(&mut self, rows: &mut Rows<'static>) -> QueryResult<Option<Row>> {
        let row = self.wait(rows.try_next()).await?;
        self.in_statement = row.is_some();
        Ok(row)
    }

    async fn wait<T>(&self, reply: impl Future<Output = QueryResult<T>>) -> QueryResult<T> {
        unless_frozen(&self.target, reply)
            .await
            .map_err(|silence| {
                DieselError::DatabaseError(
                    DatabaseErrorKind::UnableToSendCommand,
                    Box::new(silence.to_string()),
                )
            })?
    }
}

impl Drop for Conn {
    fn drop(&mut self) {
        let unfinished = self.in_transaction || self.watch.in_statement;
        let Some(object) = self.object.take().filter(|_| unfinished) else {
            return;
        };
        let (mut unfinished, target) = (Unfinished(Some(object)), self.watch.target.clone());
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
