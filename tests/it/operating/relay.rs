//! A proxy on loopback, which spreads connections over servers and can drop them all.

use std::sync::{Arc, Mutex};

use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

use crate::support::Server;

pub struct Relay {
    pub url: String,
    servers: Arc<Mutex<Vec<String>>>,
    connections: Arc<Mutex<JoinSet<()>>>,
    accepting: JoinHandle<()>,
}

impl Relay {
    pub async fn to(first: &[&Server]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let servers = Arc::new(Mutex::new(Vec::<String>::new()));
        let connections = Arc::new(Mutex::new(JoinSet::new()));
        let (addresses, open) = (servers.clone(), connections.clone());
        let accepting = tokio::spawn(async move {
            for turn in 0.. {
                let (mut client, _) = listener.accept().await.unwrap();
                let addresses = addresses.lock().unwrap();
                let address = addresses[turn % addresses.len()].clone();
                open.lock().unwrap().spawn(async move {
                    if let Ok(mut server) = TcpStream::connect(address).await {
                        let _ = (client.set_nodelay(true), server.set_nodelay(true));
                        let _ = tokio::io::copy_bidirectional(&mut client, &mut server).await;
                    }
                });
            }
        });
        let relay = Self {
            url,
            servers,
            connections,
            accepting,
        };
        relay.send_to(first);
        relay
    }

    pub fn send_to(&self, servers: &[&Server]) {
        *self.servers.lock().unwrap() = Vec::from_iter(
            servers
                .iter()
                .map(|server| server.url.replace("http://", "")),
        );
    }

    pub fn drop_connections(&self) {
        self.connections.lock().unwrap().abort_all();
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.accepting.abort();
    }
}
