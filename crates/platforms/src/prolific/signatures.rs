//! Checking that an address or a webhook really came from Prolific.

use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use domain::link::Arrival;
use domain::secret::Secret;
use ring::hmac;
use ring::signature::{RSA_PKCS1_2048_8192_SHA256, RsaPublicKeyComponents};
use serde_json::Value;
use tokio::sync::Mutex;

use super::Prolific;
use crate::http;
use crate::http::Repeat;

const ISSUER: &str = "https://www.prolific.com";
const KEYS_LAST: Duration = Duration::from_secs(86_400);

pub fn is_signed_webhook(secret: &Secret, timestamp: &str, body: &[u8], signature: &str) -> bool {
    let key = hmac::Key::new(hmac::HMAC_SHA256, secret.reveal().as_bytes());
    STANDARD
        .decode(signature)
        .is_ok_and(|tag| hmac::verify(&key, &[timestamp.as_bytes(), body].concat(), &tag).is_ok())
}

pub(super) async fn is_signed_arrival(
    account: &Prolific,
    study_url: &str,
    arrival: &Arrival,
) -> bool {
    let Some(token) = &arrival.signature else {
        return false;
    };
    let claims = public_keys(account)
        .await
        .and_then(|keys| verified_claims(token, &keys));
    claims.is_some_and(|claims| {
        vouch_for(&claims, study_url, arrival, chrono::Utc::now().timestamp())
    })
}

async fn public_keys(account: &Prolific) -> Option<Value> {
    static FETCHED: Mutex<Option<(Instant, Value)>> = Mutex::const_new(None);
    if let Some((_, keys)) = FETCHED
        .lock()
        .await
        .as_ref()
        .filter(|(at, _)| at.elapsed() < KEYS_LAST)
    {
        return Some(keys.clone());
    }
    let request = http::client()
        .ok()?
        .get(format!("{}/.well-known/study/jwks.json", account.origin));
    let keys: Value = serde_json::from_str(
        &http::send(request, Repeat::Never, &account.token)
            .await
            .ok()?,
    )
    .ok()?;
    *FETCHED.lock().await = Some((Instant::now(), keys.clone()));
    Some(keys)
}

/// Always checked as RS256, whatever the token's own header asks for.
fn verified_claims(token: &str, keys: &Value) -> Option<Value> {
    let decode = |part: &str| URL_SAFE_NO_PAD.decode(part).ok();
    let json = |part: &str| serde_json::from_slice::<Value>(&decode(part)?).ok();
    let (signed, signature) = token.rsplit_once('.')?;
    let (header, claims) = signed.split_once('.')?;
    let header = json(header)?;
    let key = keys["keys"]
        .as_array()?
        .iter()
        .find(|key| key["kid"] == header["kid"])?;
    let key = RsaPublicKeyComponents {
        n: decode(key["n"].as_str()?)?,
        e: decode(key["e"].as_str()?)?,
    };
    key.verify(
        &RSA_PKCS1_2048_8192_SHA256,
        signed.as_bytes(),
        &decode(signature)?,
    )
    .ok()?;
    json(claims)
}

fn vouch_for(claims: &Value, study_url: &str, arrival: &Arrival, now: i64) -> bool {
    let [audience, ours] =
        [claims["aud"].as_str().unwrap_or(""), study_url].map(|url| url.split('?').next());
    claims["iss"] == ISSUER
        && claims["exp"].as_i64().is_some_and(|expiry| now < expiry)
        && audience == ours
        && claims["sub"].as_str() == arrival.assignment.as_deref()
        && claims["prolific"]["PROLIFIC_PID"] == arrival.worker.as_str()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_made_by_pyjwt_holds_only_for_its_person_link_and_time() {
        let fixture: Value = serde_json::from_str(include_str!(
            "../../../../tests/fixtures/prolific-signed-url.json"
        ))
        .unwrap();
        let token = fixture["token"].as_str().unwrap();
        let claims = verified_claims(token, &fixture).unwrap();
        let arrival = |worker: &str, session: &str| Arrival {
            worker: worker.into(),
            assignment: Some(session.into()),
            ..Arrival::default()
        };
        let holds = |url, arrival, now| vouch_for(&claims, url, &arrival, now);
        let url = "https://crowd.example.org/w/KEY";
        assert!(holds(url, arrival("P1", "S1"), 999));
        assert!(!holds(url, arrival("P1", "S1"), 1000));
        assert!(!holds(url, arrival("P2", "S1"), 999));
        assert!(!holds(url, arrival("P1", "S2"), 999));
        assert!(!holds(
            "https://other.example.org/w/KEY",
            arrival("P1", "S1"),
            999
        ));

        let parts: Vec<&str> = token.split('.').collect();
        let altered = URL_SAFE_NO_PAD.encode(claims.to_string().replace("P1", "P2"));
        assert_eq!(
            verified_claims(&[parts[0], &altered, parts[2]].join("."), &fixture),
            None
        );
    }
}
