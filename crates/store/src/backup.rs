//! Whole tables out and in, as `COPY` text, which every version of PostgreSQL reads. Every call blocks.
//!
//! It uses the `postgres` crate and plain SQL, since it must also handle other releases' schemas.
//! Names in statements come from the catalogue, quoted by it, and never from a backup.

use std::io::{self, Read, Write};

use postgres::Client;

use crate::files::NamedFile;
use crate::{Db, Result, files};

pub struct Table {
    pub name: String,
    /// Separated by commas, and without the generated ones.
    columns: String,
}

/// An empty schema in which an older backup is brought up to the database's own version.
pub fn open_staging(db: &Db) -> Result<Db> {
    drop_staging(db)?;
    db.blocking_client()?
        .batch_execute("CREATE SCHEMA prominent_staging")?;
    db.with_setup("SET search_path = prominent_staging")
}

pub fn drop_staging(db: &Db) -> Result<()> {
    let statement =
        "SET client_min_messages = warning; DROP SCHEMA IF EXISTS prominent_staging CASCADE";
    Ok(db.blocking_client()?.batch_execute(statement)?)
}

pub struct Transfer(Client);

impl Transfer {
    /// Every table is read as it was at one moment.
    pub fn outward(db: &Db) -> Result<Self> {
        Self::begin(db, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
    }

    /// Nothing is stored until [`Transfer::commit`].
    pub fn inward(db: &Db) -> Result<Self> {
        Self::begin(db, "BEGIN")
    }

    fn begin(db: &Db, begin: &str) -> Result<Self> {
        let mut client = db.blocking_client()?;
        client.batch_execute(begin)?;
        client.batch_execute("SET LOCAL datestyle = ISO; SET LOCAL extra_float_digits = 3; SET LOCAL statement_timeout = 0")?;
        Ok(Self(client))
    }

    pub fn migrations(&mut self) -> Result<Vec<String>> {
        self.texts("SELECT version::text FROM __diesel_schema_migrations ORDER BY 1")
    }

    pub fn tables(&mut self) -> Result<Vec<Table>> {
        let rows = self.0.query(include_str!("sql/backup_tables.sql"), &[])?;
        let table = |row: &postgres::Row| Table {
            name: row.get(0),
            columns: row.get(1),
        };
        Ok(rows.iter().map(table).collect())
    }

    /// Studies and answers.
    pub fn counts(&mut self) -> Result<(i64, i64)> {
        let row = self.0.query_one(
            "SELECT (SELECT count(*) FROM studies), (SELECT count(*) FROM answers)",
            &[],
        )?;
        Ok((row.get(0), row.get(1)))
    }

    pub fn named_files(&mut self) -> Result<Vec<NamedFile>> {
        let rows = self.0.query(files::NAMED, &[])?;
        let file = |row: &postgres::Row| NamedFile {
            study: row.get("study"),
            role: row.get::<_, String>("role").into(),
            name: row.get("name"),
            hash: row.get("hash"),
            folder: row.get("folder"),
        };
        Ok(rows.iter().map(file).collect())
    }

    /// Whether anyone has made a study or chosen a password. Neither can happen until this ends,
    /// and no other restore can begin.
    pub fn is_in_use(&mut self) -> Result<bool> {
        self.0
            .batch_execute("LOCK TABLE studies, leads IN SHARE ROW EXCLUSIVE MODE")?;
        let query =
            "SELECT EXISTS (SELECT FROM studies) OR EXISTS (SELECT FROM leads WHERE has_password)";
        Ok(self.0.query_one(query, &[])?.get(0))
    }

    /// The inner error is that of the file.
    pub fn copy_out(&mut self, table: &Table, to: &mut dyn Write) -> Result<io::Result<u64>> {
        Ok(io::copy(
            &mut self.0.copy_out(&format!(
                "COPY {} ({}) TO STDOUT",
                table.name, table.columns
            ))?,
            to,
        ))
    }

    /// Empties the tables and suspends their rules. Returns the statements that bring those back.
    pub fn clear(&mut self, tables: &[Table]) -> Result<Vec<String>> {
        let keys = self
            .0
            .query(include_str!("sql/foreign_key_statements.sql"), &[])?;
        let (mut steps, mut undo): (Vec<String>, Vec<String>) = keys
            .iter()
            .map(|key| {
                (
                    key.get::<_, String>("dropping"),
                    key.get::<_, String>("adding"),
                )
            })
            .unzip();
        for Table { name, .. } in tables {
            steps.push(format!(
                "TRUNCATE {name}; ALTER TABLE {name} DISABLE TRIGGER USER"
            ));
            undo.push(format!(
                "ALTER TABLE {name} ENABLE TRIGGER USER; ANALYZE {name}"
            ));
        }
        self.0.batch_execute(&steps.join(";"))?;
        Ok(undo)
    }

    /// The inner error is that of the file.
    pub fn copy_in(&mut self, table: &Table, from: &mut dyn Read) -> Result<io::Result<u64>> {
        let mut writer = self.0.copy_in(&format!(
            "COPY {} ({}) FROM STDIN",
            table.name, table.columns
        ))?;
        match io::copy(from, &mut writer) {
            Ok(_) => Ok(Ok(writer.finish()?)),
            failed => Ok(failed),
        }
    }

    /// From the table of the same name in [`open_staging`]'s schema.
    pub fn copy_staged(&mut self, Table { name, columns }: &Table) -> Result<()> {
        Ok(self.0.batch_execute(&format!(
            "INSERT INTO {name} ({columns}) OVERRIDING SYSTEM VALUE SELECT {columns} FROM prominent_staging.{name}"
        ))?)
    }

    /// `undo` is from [`Transfer::clear`].
    pub fn commit(mut self, undo: &[String]) -> Result<()> {
        let counters = self.texts(include_str!("sql/sequence_statements.sql"))?;
        self.0
            .batch_execute(&[undo, &counters].concat().join(";"))?;
        Ok(self.0.batch_execute("COMMIT")?)
    }

    fn texts(&mut self, query: &str) -> Result<Vec<String>> {
        Ok(self
            .0
            .query(query, &[])?
            .iter()
            .map(|row| row.get(0))
            .collect())
    }
}
