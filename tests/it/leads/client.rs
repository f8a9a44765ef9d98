//! Someone making requests, with a token, a session or nothing.

use reqwest::header::{COOKIE, SET_COOKIE};
use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};

use crate::support::{self, Project, Server};

#[derive(Clone)]
pub struct Client {
    pub http: reqwest::Client,
    pub url: String,
    pub token: Option<String>,
    pub cookie: Option<String>,
    pub csrf: Option<String>,
}

impl Client {
    pub fn stranger(server: &Server) -> Self {
        Self {
            http: support::http(),
            url: server.url.clone(),
            token: None,
            cookie: None,
            csrf: None,
        }
    }

    pub fn with_token(server: &Server, token: &Value) -> Self {
        Self {
            token: Some(token.as_str().unwrap().to_owned()),
            ..Self::stranger(server)
        }
    }

    pub fn administrator(project: &Project, server: &Server) -> Self {
        Self::with_token(server, &project.json("account token")["token"])
    }

    /// A new lead with no study.
    pub fn lead(project: &Project, server: &Server, name: &str) -> Self {
        project.run(&format!("account add {name}"));
        Self::with_token(
            server,
            &project.json(&format!("account token {name}"))["token"],
        )
    }

    /// The session that a response started, as a browser would hold it.
    pub async fn from_sign_in(server: &Server, response: Response) -> Self {
        let cookie = response.headers()[SET_COOKIE]
            .to_str()
            .unwrap()
            .split(';')
            .next()
            .map(String::from);
        let client = Self {
            cookie,
            ..Self::stranger(server)
        };
        let page = client.page("/account").await;
        let csrf = page
            .split("data-csrf=\"")
            .nth(1)
            .unwrap()
            .split('"')
            .next()
            .map(String::from);
        Self { csrf, ..client }
    }

    /// The secret of a new invitation to the study "s".
    pub async fn invite(&self, role: &str) -> String {
        let link = self
            .ok("POST /studies/s/invitations", json!({ "role": role }))
            .await;
        link["url"]
            .as_str()
            .unwrap()
            .rsplit('/')
            .next()
            .unwrap()
            .to_owned()
    }

    /// A route is a method and a whole path, as in `"GET /account"`.
    pub fn request(&self, route: &str) -> RequestBuilder {
        let (method, path) = route.split_once(' ').unwrap();
        let mut request = self
            .http
            .request(method.parse().unwrap(), format!("{}{path}", self.url));
        let bearer = self.token.as_ref().map(|token| format!("Bearer {token}"));
        for (name, value) in [
            ("authorization", &bearer),
            (COOKIE.as_str(), &self.cookie),
            ("x-csrf-token", &self.csrf),
        ] {
            if let Some(value) = value {
                request = request.header(name, value);
            }
        }
        request
    }

    /// Here the path is below `/api/v1`.
    pub async fn send(&self, route: &str, body: Value) -> Response {
        self.request(&route.replacen(' ', " /api/v1", 1))
            .json(&body)
            .send()
            .await
            .unwrap()
    }

    pub async fn status(&self, route: &str, body: Value) -> u16 {
        self.send(route, body).await.status().as_u16()
    }

    pub async fn ok(&self, route: &str, body: Value) -> Value {
        succeeded(route, self.send(route, body).await).await
    }

    pub async fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null).await
    }

    pub async fn page(&self, path: &str) -> String {
        let response = self.request(&format!("GET {path}")).send().await.unwrap();
        assert_eq!(response.status(), 200, "{path}");
        response.text().await.unwrap()
    }

    pub async fn upload(&self, path: &str, files: &[(&str, &[u8])]) -> Response {
        self.send_files(&format!("POST {path}"), files).await
    }

    pub async fn send_files(&self, route: &str, files: &[(&str, &[u8])]) -> Response {
        const BOUNDARY: &str = "a-boundary-that-no-file-holds";
        let mut body = Vec::new();
        for (name, bytes) in files {
            let name = name.replace('"', "%22");
            body.extend(format!("--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n").bytes());
            body.extend(*bytes);
            body.extend(b"\r\n");
        }
        body.extend(format!("--{BOUNDARY}--\r\n").bytes());
        let request = self.request(&route.replacen(' ', " /api/v1", 1));
        request
            .header(
                "content-type",
                format!("multipart/form-data; boundary={BOUNDARY}"),
            )
            .body(body)
            .send()
            .await
            .unwrap()
    }
}

pub async fn succeeded(what: &str, response: Response) -> Value {
    let (status, text) = (response.status(), response.text().await.unwrap());
    assert!(status.is_success(), "{what}: {status} {text}");
    serde_json::from_str(&text).unwrap_or_default()
}

pub fn zip_of(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name.as_ref(), zip::write::SimpleFileOptions::default())
            .unwrap();
        std::io::Write::write_all(&mut zip, bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The archive with the text of one file changed.
pub fn zip_with_change(bytes: &[u8], target: &str, change: impl Fn(String) -> String) -> Vec<u8> {
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
    zip_of(&Vec::from_iter((0..zip.len()).map(|index| {
        let (mut entry, mut content) = (zip.by_index(index).unwrap(), Vec::new());
        std::io::Read::read_to_end(&mut entry, &mut content).unwrap();
        let name = String::from_utf8(entry.name_raw().into()).unwrap();
        if name == target {
            let changed = change(String::from_utf8(content.clone()).unwrap());
            assert_ne!(changed.as_bytes(), content);
            content = changed.into();
        }
        (name, content)
    })))
}
