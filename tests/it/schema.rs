//! The store's SQL, held to a migrated database.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;

use bytes::BytesMut;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};

use crate::layers::sources;
use crate::support::Project;

#[tokio::test]
async fn schema_rs_is_what_the_migrations_make() {
    let parts: Vec<String> = Project::new()
        .rows(include_str!("../print_schema.sql"))
        .await;
    let printed = format!(
        "// @generated from the migrations. To update it: PROMINENT_UPDATE_SCHEMA=1 cargo test --test it schema\n\n{}\n",
        parts.join("\n")
    );
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/store/src/schema.rs");
    if std::env::var_os("PROMINENT_UPDATE_SCHEMA").is_some() {
        std::fs::write(&path, &printed).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == printed,
        "schema.rs is out of date. Run this test with PROMINENT_UPDATE_SCHEMA=1."
    );
}

/// NULL, of any type.
#[derive(Debug)]
struct Null;

impl ToSql for Null {
    fn to_sql(&self, _: &Type, _: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        Ok(IsNull::Yes)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

/// The compiler cannot check these. Other tests check what they return.
#[tokio::test]
async fn every_sql_file_runs() {
    let project = Project::new();
    let client = project.connect().await;
    for (path, text) in sources("crates/store/src", "sql") {
        client.batch_execute("BEGIN").await.unwrap();
        let outcome = if text.contains("$1") {
            let statement = client.prepare(&text).await;
            let statement = statement.unwrap_or_else(|error| panic!("{path}: {error:?}"));
            let nulls = Vec::from_iter(statement.params().iter().map(|_| &Null));
            client.execute_raw(&statement, nulls).await.map(drop)
        } else {
            client.batch_execute(&text).await
        };
        if let Err(error) = outcome {
            // It has got as far as storing a NULL.
            assert!(
                error.code().is_some_and(|code| code.code() == "23502"),
                "{path}: {error:?}"
            );
        }
        client.batch_execute("ROLLBACK").await.unwrap();
    }
}

/// A prepared statement that returns `*` fails once a newer release adds a column.
#[test]
fn sql_files_name_their_columns() {
    for (path, text) in sources("crates/store/src", "sql") {
        let words = Vec::from_iter(text.split_whitespace());
        let is_star = |pair: &[&str]| {
            let begins_a_column =
                ["SELECT", "RETURNING"].contains(&pair[0]) || pair[0].ends_with(',');
            begins_a_column && pair[1].trim_end_matches([',', ';']).rsplit('.').next() == Some("*")
        };
        assert!(!words.windows(2).any(is_star), "{path}");
    }
}

/// Release 3b00fc8 reads these with `*`, so a new column would stop its server during an upgrade. So
/// would a missing function, even one that only a waiting call of another function uses.
#[tokio::test]
async fn the_first_release_finds_its_tables_and_functions_as_they_were() {
    const WIDTHS: &str = "
        SELECT string_agg(table_name || ' ' || width, ', ' ORDER BY table_name::text COLLATE \"C\")
        FROM (SELECT table_name, count(*) AS width FROM information_schema.columns
              WHERE table_schema = current_schema() GROUP BY table_name) tables
        WHERE table_name = ANY ('{assignments, attributes, audit_log, credentials, exported_attributes, exported_images,
            images, leads, links, open_invitations, payments, platform_calls, recruitments, releases, showings, studies,
            tasks, workers}')";
    let first = Project::new();
    first
        .execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        .await;
    let db = store::Db::new(&first.database_url()).unwrap();
    let migrating = tokio::task::spawn_blocking(move || {
        store::migrations::apply(&db, |version| version <= "0013")
    });
    migrating.await.unwrap().unwrap();
    let today = Project::new();
    assert_eq!(
        today.rows::<String>(WIDTHS).await,
        first.rows::<String>(WIDTHS).await
    );

    const CALLABLE: &str = "
        SELECT oid::regprocedure::text FROM pg_proc
        WHERE pronamespace = current_schema()::regnamespace AND prorettype <> 'trigger'::regtype";
    let functions: Vec<String> = today.rows(CALLABLE).await;
    for function in first.rows::<String>(CALLABLE).await {
        assert!(functions.contains(&function), "{function} is gone");
    }
}

const FUNCTIONS_AND_TRIGGERS: &str = "
    SELECT 'FUNCTION ' || proname FROM pg_proc WHERE pronamespace = current_schema()::regnamespace
    UNION ALL SELECT 'TRIGGER ' || tgname FROM pg_trigger WHERE NOT tgisinternal";

#[tokio::test]
async fn the_replaceable_schema_defines_every_function_and_trigger() {
    let mut in_files = Vec::new();
    for (_, text) in sources("crates/store/replaceable_schema", "sql") {
        let words = Vec::from_iter(text.split_whitespace());
        let definitions = words
            .windows(3)
            .filter(|words| matches!(words, ["REPLACE", "FUNCTION", _] | ["CREATE", "TRIGGER", _]));
        in_files.extend(
            definitions
                .map(|words| format!("{} {}", words[1], words[2].split('(').next().unwrap())),
        );
    }
    let mut stored: Vec<String> = Project::new().rows(FUNCTIONS_AND_TRIGGERS).await;
    in_files.sort();
    stored.sort();
    assert_eq!(stored, in_files);
}

#[tokio::test]
async fn another_version_of_the_functions_is_replaced_at_the_next_start() {
    let project = Project::with_study(4, "");
    let before = BTreeSet::from_iter(project.rows::<String>(FUNCTIONS_AND_TRIGGERS).await);
    project
        .execute(
            "CREATE OR REPLACE FUNCTION add_places() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
             DROP TRIGGER answers_are_a_log ON answers;
             UPDATE replaceable_schema SET checksum = 'other'",
        )
        .await;
    project.run("sample s --count 2");
    assert_eq!(project.count("places").await, 14);
    assert_eq!(
        BTreeSet::from_iter(project.rows(FUNCTIONS_AND_TRIGGERS).await),
        before
    );
}
