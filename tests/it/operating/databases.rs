//! Databases that are frozen, pooled or set up in a way that Prominent cannot use.

use std::process::{Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use super::neighbours::{pgbouncer, postgres_with_tls};
use crate::cluster::postmaster;
use crate::support::{Project, Worker, eventually, http};

/// The project's own PostgreSQL and its children, stopped until this is dropped.
struct Frozen(Vec<Pid>);

impl Frozen {
    fn new(project: &Project) -> Self {
        let parent = postmaster(project).unwrap();
        kill(parent, Signal::SIGSTOP).unwrap();
        let children = Command::new("pgrep")
            .args(["-P", &parent.to_string()])
            .output()
            .unwrap();
        let children = String::from_utf8(children.stdout).unwrap();
        let mut all = Vec::from_iter(
            children
                .lines()
                .map(|child| Pid::from_raw(child.parse().unwrap())),
        );
        all.iter()
            .for_each(|&child| _ = kill(child, Signal::SIGSTOP));
        all.push(parent);
        Self(all)
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        self.0
            .iter()
            .for_each(|&process| _ = kill(process, Signal::SIGCONT));
    }
}

#[tokio::test]
async fn a_frozen_database_gives_an_error_and_a_slow_statement_does_not() {
    let project = Project::with_private_cluster().and_study(4, "");
    project.run("sample s --count 2");
    project.write(
        "votes.csv",
        "left,right,worker,attribute\nimg000.png,img001.png,w,tall\n",
    );
    let (server, key) = (project.serve(""), project.link_key());
    let worker = Worker::arrive(&server, &key, "ann").await;
    let spawn = |line: &str| {
        project
            .command(line)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };

    let blocker = project.connect().await;
    blocker
        .batch_execute("BEGIN; SELECT FROM studies FOR UPDATE")
        .await
        .unwrap();
    let mut commands = vec![
        spawn("import s votes votes.csv"),
        spawn("sample s --count 1"),
    ];
    eventually("both wait", async || {
        project
            .count("pg_stat_activity WHERE wait_event_type = 'Lock'")
            .await
            == 2
    })
    .await;
    tokio::time::sleep(Duration::from_secs(14)).await;
    assert!(
        commands
            .iter_mut()
            .all(|command| command.try_wait().unwrap().is_none())
    );

    let frozen = Frozen::new(&project);
    commands.push(spawn("study list"));
    commands.push(spawn(&format!(
        "--database-url {} study list",
        project.database_url()
    )));
    let requests = async {
        let health = http().get(format!("{}/healthz", server.url)).send();
        let task = &worker.tasks()[0];
        let (health, vote) = tokio::join!(health, worker.answer(task, "tall", 0));
        assert_eq!((health.unwrap().status().as_u16(), vote), (503, 503));
    };
    tokio::time::timeout(Duration::from_secs(60), requests)
        .await
        .expect("the server answers");
    for mut command in commands {
        eventually("it gives up", async || {
            command.try_wait().unwrap().is_some()
        })
        .await;
        let said = String::from_utf8(command.wait_with_output().unwrap().stderr).unwrap();
        assert!(said.contains("PostgreSQL does not answer"), "{said}");
    }

    drop((frozen, blocker));
    worker.answer_all("tall").await;
    assert_eq!(
        (project.count("answers").await, project.count("tasks").await),
        (2, 2)
    );
}

#[tokio::test]
async fn a_command_does_not_wait_for_a_frozen_database_to_shut_down() {
    let project = Project::with_private_cluster();
    let server = project.serve("");
    let _frozen = Frozen::new(&project);
    drop(server);
    let users = std::fs::File::open(project.path("data/run/users.lock")).unwrap();
    eventually("the shutdown has begun", async || {
        users
            .try_lock_shared()
            .inspect(|()| users.unlock().unwrap())
            .is_err()
    })
    .await;
    let mut command = project
        .command("study list")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("it gives up", async || {
        command.try_wait().unwrap().is_some()
    })
    .await;
    let said = String::from_utf8(command.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("PostgreSQL does not answer"), "{said}");
}

#[tokio::test]
async fn the_users_own_postgres_variables_do_not_reach_the_private_database() {
    let mut project = Project::with_private_cluster();
    let theirs = [
        ("PGPORT", "none"),
        ("PGHOST", "/nowhere"),
        ("PGDATA", "/nowhere"),
        ("PGUSER", "someone"),
        ("PGDATESTYLE", "German"),
        ("PGCLIENTENCODING", "LATIN1"),
        ("PGOPTIONS", "-c default_transaction_read_only=on"),
        ("PGTZ", "Nowhere/Land"),
    ];
    project
        .env
        .extend(theirs.map(|(name, value)| (name, value.to_owned())));
    let project = project.and_study(2, "");
    let _server = project.serve("");
    assert_eq!(
        project
            .count(
                "pg_settings WHERE source = 'environment variable' AND name <> 'max_stack_depth'"
            )
            .await,
        0
    );
    project.run("backup all.zip");
}

#[tokio::test]
async fn a_database_that_is_not_utf8_is_refused_before_anything_is_written() {
    let mut project = Project::with_private_cluster();
    let _server = project.serve("");
    let url = project.database_url();
    for encoding in ["latin1", "sql_ascii"] {
        project
            .execute(&format!(
                "CREATE DATABASE {encoding} ENCODING {encoding} TEMPLATE template0"
            ))
            .await;
        project.env = vec![(
            "DATABASE_URL",
            url.replace("/postgres?", &format!("/{encoding}?")),
        )];
        project.refuses(
            "study list",
            &format!(
                "encoding is {}, and Prominent needs UTF-8",
                encoding.to_uppercase()
            ),
        );
        assert_eq!(
            project.count("pg_tables WHERE schemaname = 'public'").await,
            0
        );
    }
}

#[test]
fn a_database_that_does_not_exist_is_named_with_the_variable_that_leads_to_it() {
    let project = Project::new();
    let output = project.output(&format!(
        "--json --database-url {}x study list",
        project.database_url()
    ));
    let error = &serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["error"];
    let said = error["message"].as_str().unwrap();
    assert!(
        said.contains("does not exist") && said.contains("DATABASE_URL"),
        "{said}"
    );
    assert_eq!(error["kind"], "unavailable");
}

#[tokio::test]
#[ignore = "needs openssl and PgBouncer"]
async fn a_transaction_pooler_is_refused_and_a_session_pooler_works() {
    let postgres = postgres_with_tls().await;
    let through = |port: u16| {
        let mut project = Project::with_private_cluster();
        project.env.push((
            "DATABASE_URL",
            format!("postgresql://lead@127.0.0.1:{port}/postgres"),
        ));
        project
    };
    for settings in [
        "pool_mode = transaction",
        "pool_mode = transaction\ndefault_pool_size = 1",
        "pool_mode = transaction\nmin_pool_size = 5\nserver_round_robin = 1",
        "pool_mode = statement",
    ] {
        let pooler = pgbouncer(&postgres, settings).await;
        let project = through(pooler.port);
        for _ in 0..3 {
            project.refuses("study list", "leads to a transaction pooler");
        }
    }
    let pooler = pgbouncer(&postgres, "pool_mode = session\ndefault_pool_size = 30").await;
    let project = through(pooler.port).and_study(4, "");
    project.run("sample s --count 2");
    let (server, key) = (project.serve(""), project.link_key());
    Worker::arrive(&server, &key, "ann")
        .await
        .answer_all("tall")
        .await;
    assert_eq!(project.json("backup all.zip")["answers"], json!(2));
}
