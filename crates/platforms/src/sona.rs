//! SONA's server-side credit.

use domain::Invalid;
use domain::secret::Secret;
use futures_util::future::BoxFuture;
use url::Url;

use crate::http::Repeat;
use crate::{CallError, Recruiter, Result, http};

pub struct Sona {
    /// With no survey code yet.
    url: Url,
    token: Secret,
}

impl Sona {
    /// From the server-side completion URL that SONA shows. A lead supplies it, so it must not be
    /// able to point this server at just any host.
    pub fn new(
        credit_url: &Secret,
        allowed_origins: &[String],
    ) -> std::result::Result<Self, Invalid> {
        let wrong = || {
            Invalid(
                "That is not SONA's server-side completion URL. Copy it from the study's page on SONA: it has \
                 WebstudyCredit, experiment_id and credit_token in it."
                    .into(),
            )
        };
        let mut url = Url::parse(credit_url.reveal()).map_err(|_| wrong())?;
        let field = |name: &str| {
            url.query_pairs()
                .find(|(key, value)| key == name && !value.is_empty())
                .map(|(_, value)| value.into_owned())
        };
        let (experiment, token) = field("experiment_id")
            .zip(field("credit_token"))
            .ok_or_else(wrong)?;
        if !url
            .path()
            .eq_ignore_ascii_case("/services/SonaAPI.svc/WebstudyCredit")
        {
            return Err(wrong());
        }
        let origin = url.origin().ascii_serialization();
        let is_sonas = url.scheme() == "https" && origin.ends_with(".sona-systems.com");
        if !is_sonas && !allowed_origins.contains(&origin) {
            return Err(Invalid(format!(
                "{origin} is not an HTTPS address under sona-systems.com. If it is your SONA, add it to PROMINENT_SONA_ORIGINS."
            )));
        }
        url.query_pairs_mut()
            .clear()
            .append_pair("experiment_id", &experiment)
            .append_pair("credit_token", &token);
        Ok(Self {
            url,
            token: Secret::new(&token),
        })
    }
}

impl Recruiter for Sona {
    fn credit<'a>(&'a self, survey_code: &'a str) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let mut url = self.url.clone();
            url.query_pairs_mut()
                .append_pair("survey_code", survey_code);
            let reply = http::send(http::client()?.get(url), Repeat::Safe, &self.token).await?;
            if element(&reply, "credit_status") == Some("G") {
                return Ok(());
            }
            let why = element(&reply, "string").unwrap_or("no credit was granted");
            Err(CallError::Refused(why.replace(self.token.reveal(), "…")))
        })
    }
}

/// The text of the first element with this name, under any namespace prefix.
fn element<'x>(xml: &'x str, name: &str) -> Option<&'x str> {
    xml.split('<').find_map(|piece| {
        let (tag, text) = piece
            .split_once('>')
            .filter(|(tag, _)| !tag.starts_with('/'))?;
        (tag.split(' ').next()?.rsplit(':').next()? == name).then_some(text.trim())
    })
}
