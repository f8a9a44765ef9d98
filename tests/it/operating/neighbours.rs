//! The services that several servers share, on loopback: PostgreSQL with TLS only, PgBouncer and SeaweedFS.

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, User, geteuid};
use tempfile::TempDir;

use crate::support::{Project, eventually};

pub struct Neighbour {
    pub port: u16,
    pub folder: TempDir,
    process: Child,
    stop: Signal,
}

impl Drop for Neighbour {
    fn drop(&mut self) {
        let _ = kill(Pid::from_raw(self.process.id() as i32), self.stop);
        let _ = self.process.wait();
    }
}

/// Below the range that the system hands out, so that no other test takes one meanwhile.
fn free_ports<const N: usize>() -> [u16; N] {
    let bind = || TcpListener::bind(("127.0.0.1", rand::random_range(10_000..22_000))).ok();
    let held = Vec::from_iter(std::iter::repeat_with(bind).flatten().take(N));
    std::array::from_fn(|n| held[n].local_addr().unwrap().port())
}

/// Its certificate is for `localhost`, and `ca.crt` in its folder signed it. Only its socket, in
/// that folder too, needs no TLS.
pub async fn postgres_with_tls() -> Neighbour {
    let programs = Project::new()
        .rows::<String>("SELECT setting FROM pg_config WHERE name = 'BINDIR'")
        .await;
    let (programs, folder, [port]) = (
        PathBuf::from(&programs[0]),
        TempDir::new().unwrap(),
        free_ports(),
    );
    if geteuid().is_root() {
        let nobody = User::from_name("nobody").unwrap().unwrap();
        chown(
            folder.path(),
            Some(nobody.uid.as_raw()),
            Some(nobody.gid.as_raw()),
        )
        .unwrap();
    }
    let owner = folder.path().metadata().unwrap();
    let command = |program: PathBuf, arguments: &str| {
        let mut command = Command::new(program);
        command
            .args(arguments.split(' '))
            .current_dir(folder.path())
            .uid(owner.uid())
            .gid(owner.gid());
        command
            .env("LC_ALL", "C")
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    };
    let request = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";
    for (program, arguments) in [
        (
            programs.join("initdb"),
            "-D data --username lead --encoding UTF8 --auth trust --no-sync".to_owned(),
        ),
        (
            "openssl".into(),
            format!("{request} -subj /CN=authority -keyout ca.key -out ca.crt"),
        ),
        (
            "openssl".into(),
            format!("{request} -subj /CN=stranger -keyout other.key -out other.crt"),
        ),
        (
            "openssl".into(),
            format!(
                "{request} -subj /CN=localhost -CA ca.crt -CAkey ca.key -keyout data/server.key -out data/server.crt \
             -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE"
            ),
        ),
    ] {
        assert!(
            command(program, &arguments).status().unwrap().success(),
            "{arguments}"
        );
    }
    std::fs::write(
        folder.path().join("data/pg_hba.conf"),
        "hostssl all all 127.0.0.1/32 trust\nlocal all all trust\n",
    )
    .unwrap();
    let settings = format!(
        "-D data -l -h 127.0.0.1 -p {port} -k {}",
        folder.path().display()
    );
    let process = command(programs.join("postgres"), &settings)
        .spawn()
        .unwrap();
    let state = folder.path().join("data/postmaster.pid");
    let server = Neighbour {
        port,
        folder,
        process,
        stop: Signal::SIGQUIT,
    };
    eventually("PostgreSQL is ready", async || {
        std::fs::read_to_string(&state).is_ok_and(|text| text.contains("ready"))
    })
    .await;
    server
}

/// In front of [`postgres_with_tls`], with more lines for its settings.
pub async fn pgbouncer(postgres: &Neighbour, settings: &str) -> Neighbour {
    let (folder, [port]) = (TempDir::new().unwrap(), free_ports());
    let all = format!(
        "[databases]\npostgres = host=127.0.0.1 port={} user=lead\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
         listen_port = {port}\nunix_socket_dir =\nauth_type = any\nserver_tls_sslmode = require\n{settings}\n",
        postgres.port
    );
    std::fs::write(folder.path().join("pgbouncer.ini"), all).unwrap();
    let mut command = Command::new("pgbouncer");
    if geteuid().is_root() {
        command.args(["--user", "nobody"]);
    }
    command
        .arg(folder.path().join("pgbouncer.ini"))
        .stderr(Stdio::null());
    let process = command.spawn().expect("pgbouncer is on the path");
    let pooler = Neighbour {
        port,
        folder,
        process,
        stop: Signal::SIGKILL,
    };
    eventually("PgBouncer listens", async || {
        std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
    })
    .await;
    pooler
}

pub const STORE_KEYS: [(&str, &str); 2] = [
    ("AWS_ACCESS_KEY_ID", "prominent"),
    ("AWS_SECRET_ACCESS_KEY", "for-this-test"),
];

/// It has the bucket `crowd`.
pub async fn seaweedfs() -> Neighbour {
    let (folder, [master, volume, filer, port]) = (TempDir::new().unwrap(), free_ports());
    let arguments = format!(
        "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=64 -volume.max=40 \
         -master.port={master} -volume.port={volume} -filer.port={filer} -s3 -s3.port={port} -s3.port.iceberg=0 \
         -filer.localSocket=filer.sock -s3.localSocket=s3.sock"
    );
    let mut command = Command::new("weed");
    command
        .args(arguments.split(' '))
        .current_dir(folder.path())
        .envs(STORE_KEYS);
    let process = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .expect("weed is on the path");
    let store = Neighbour {
        port,
        folder,
        process,
        stop: Signal::SIGKILL,
    };
    eventually("SeaweedFS has a bucket", async || {
        let http = crate::support::http();
        let made = http
            .post(format!("http://127.0.0.1:{filer}/buckets/crowd/"))
            .send()
            .await;
        made.is_ok()
            && http
                .get(format!("http://127.0.0.1:{port}/"))
                .send()
                .await
                .is_ok()
    })
    .await;
    store
}
