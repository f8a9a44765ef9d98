//! Which SQL type each Rust type travels as: `i32` is `integer`, `i64` and ids are `bigint`, words
//! are `text`, `Option` is nullable, and slices and `Vec` are arrays.

use chrono::{DateTime, Utc};
use diesel::deserialize::Result as Decoded;
use diesel::pg::Pg;
use diesel::query_builder::{AstPass, QueryFragment};
use diesel::serialize::ToSql;
use diesel::sql_types::{self as pg, Array, HasSqlType, Nullable};
use diesel_async::{AsyncConnectionCore, AsyncPgConnection};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::domain::assignment::{Outcome, ReportReason};
use crate::domain::ids::{
    AssignmentId, AttributeId, ImageId, LinkId, RunId, StudyId, TaskId, WorkerId,
};
use crate::domain::link::Platform;
use crate::domain::panel::Panel;
use crate::domain::question::Question;
use crate::domain::recruitment::{PaymentKind, PaymentState, SubmissionStatus};
use crate::domain::settings::{Settings, StopRule};
use crate::domain::showing::Role;
use crate::domain::study::StudyState;
use crate::domain::task::Purpose;
use crate::domain::worker::Source;

pub type Row = <AsyncPgConnection as AsyncConnectionCore>::Row<'static, 'static>;
pub type Bound = Box<dyn QueryFragment<Pg> + Send + Sync>;

/// A value that can be bound to a statement.
pub trait Param {
    type Wire: Wire;
    fn to_wire(&self) -> Option<Self::Wire>;
}

/// A value that can be read from a column.
pub trait Column: Sized {
    type Wire: Wire;
    fn from_wire(wire: Option<Self::Wire>) -> Decoded<Self>;
}

/// One of the few types that diesel itself sends and receives.
pub trait Wire: Sized {
    fn bound(value: Option<Self>) -> Bound;
    fn read(row: &Row, index: usize) -> Decoded<Option<Self>>;
}

struct Bind<S, T>(T, std::marker::PhantomData<fn() -> S>);

impl<S, T: ToSql<S, Pg>> QueryFragment<Pg> for Bind<S, T>
where
    Pg: HasSqlType<S>,
{
    fn walk_ast<'b>(&'b self, mut pass: AstPass<'_, 'b, Pg>) -> diesel::QueryResult<()> {
        pass.push_bind_param_value_only::<S, T>(&self.0)
    }
}

pub fn present<T>(wire: Option<T>) -> Decoded<T> {
    wire.ok_or_else(|| "unexpected NULL".into())
}

/// Lets `$type` travel as `$wire`, by two conversions.
macro_rules! travels_as {
    ($type:ty, $wire:ty, $to:expr, $from:expr) => {
        impl $crate::store::types::Param for $type {
            type Wire = $wire;
            fn to_wire(&self) -> Option<$wire> {
                let convert: fn(&$type) -> $wire = $to;
                Some(convert(self))
            }
        }

        impl $crate::store::types::Column for $type {
            type Wire = $wire;
            fn from_wire(wire: Option<$wire>) -> diesel::deserialize::Result<Self> {
                let convert: fn($wire) -> diesel::deserialize::Result<$type> = $from;
                convert($crate::store::types::present(wire)?)
            }
        }
    };
}

macro_rules! id_columns {
    ($($id:ty),+) => {$(
        $crate::store::types::travels_as!($id, i64, |id| id.0, |id| Ok(Self(id)));
    )+};
}

macro_rules! word_columns {
    ($($word:ty),+) => {$(
        $crate::store::types::travels_as!($word, String, |word| word.to_string(), |word| Ok(word.parse()?));
    )+};
}

macro_rules! json_columns {
    ($($type:ty),+) => {$(
        $crate::store::types::travels_as!(
            $type,
            serde_json::Value,
            |value| serde_json::json!(value),
            |json| Ok(serde_json::from_value(json)?)
        );
    )+};
}

pub(crate) use {id_columns, json_columns, travels_as, word_columns};

macro_rules! wire {
    ($type:ty, $sql:ty) => {
        impl Wire for $type {
            fn bound(value: Option<Self>) -> Bound {
                Box::new(Bind::<Nullable<$sql>, _>(value, std::marker::PhantomData))
            }

            fn read(row: &Row, index: usize) -> Decoded<Option<Self>> {
                diesel::row::Row::get_value::<Nullable<$sql>, _, _>(row, index)
            }
        }
    };
}

macro_rules! plain_columns {
    ($($type:ty => $sql:ty),+) => {$(
        wire!($type, $sql);
        wire!(Vec<Option<$type>>, Array<Nullable<$sql>>);
        travels_as!($type, $type, Clone::clone, Ok);
    )+};
}

/// A `bytea`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bytes(pub Vec<u8>);

plain_columns!(
    bool => pg::Bool, i32 => pg::Integer, i64 => pg::BigInt, f64 => pg::Double, String => pg::Text,
    Value => pg::Jsonb, DateTime<Utc> => pg::Timestamptz
);
wire!(Vec<u8>, pg::Binary);
wire!(Vec<Option<Vec<u8>>>, Array<Nullable<pg::Binary>>);
travels_as!(Bytes, Vec<u8>, |bytes| bytes.0.clone(), |bytes| Ok(Bytes(
    bytes
)));

id_columns!(
    StudyId,
    RunId,
    AttributeId,
    ImageId,
    TaskId,
    LinkId,
    WorkerId,
    AssignmentId
);
word_columns!(
    Question,
    StudyState,
    StopRule,
    Platform,
    Role,
    Purpose,
    Outcome,
    ReportReason,
    Source
);
word_columns!(SubmissionStatus, PaymentKind, PaymentState);
travels_as!(Settings, Value, |settings| json!(settings), known_fields);
travels_as!(Panel, Value, |panel| json!(panel), known_fields);

/// Leaves out the fields that a newer release has stored, so that this one goes on serving beside it.
fn known_fields<T: Default + Serialize + DeserializeOwned>(mut stored: Value) -> Decoded<T> {
    if let Ok(all_known) = T::deserialize(&stored) {
        return Ok(all_known);
    }
    let known = json!(T::default());
    if let Some(fields) = stored.as_object_mut() {
        fields.retain(|name, _| known.get(name).is_some());
    }
    Ok(serde_json::from_value(stored)?)
}

impl Param for str {
    type Wire = String;
    fn to_wire(&self) -> Option<String> {
        Some(self.to_owned())
    }
}

impl<T: Param + ?Sized> Param for &T {
    type Wire = T::Wire;
    fn to_wire(&self) -> Option<T::Wire> {
        T::to_wire(self)
    }
}

impl<T: Param> Param for Option<T> {
    type Wire = T::Wire;
    fn to_wire(&self) -> Option<T::Wire> {
        self.as_ref()?.to_wire()
    }
}

impl<T: Param> Param for [T]
where
    Vec<Option<T::Wire>>: Wire,
{
    type Wire = Vec<Option<T::Wire>>;
    fn to_wire(&self) -> Option<Self::Wire> {
        Some(self.iter().map(T::to_wire).collect())
    }
}

impl<T: Param> Param for Vec<T>
where
    Vec<Option<T::Wire>>: Wire,
{
    type Wire = Vec<Option<T::Wire>>;
    fn to_wire(&self) -> Option<Self::Wire> {
        self.as_slice().to_wire()
    }
}

impl<T: Column> Column for Option<T> {
    type Wire = T::Wire;
    fn from_wire(wire: Option<T::Wire>) -> Decoded<Self> {
        wire.map(|value| T::from_wire(Some(value))).transpose()
    }
}

impl<T: Column> Column for Vec<T>
where
    Vec<Option<T::Wire>>: Wire,
{
    type Wire = Vec<Option<T::Wire>>;
    fn from_wire(wire: Option<Self::Wire>) -> Decoded<Self> {
        present(wire)?.into_iter().map(T::from_wire).collect()
    }
}
