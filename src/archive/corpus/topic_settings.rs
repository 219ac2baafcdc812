//! Where the text for topic models comes from, and what other sites have answered.

use crate::pipeline::fusion::TopicSettings;
use anyhow::{Result, ensure};

use crate::archive::{Archive, Refusal};

const MAX_RESULTS: usize = 100;
const MAX_URLS: usize = 1_000;

impl TopicSettings {
    pub(crate) fn check(&self) -> Result<()> {
        let refused = |reason: String| Refusal::new(reason);
        ensure!(
            self.results <= MAX_RESULTS,
            refused(format!("the limit is {MAX_RESULTS} results"))
        );
        ensure!(self.urls.len() <= MAX_URLS, refused(format!("the limit is {MAX_URLS} addresses")));
        for url in self.urls.iter().chain(&self.wiki) {
            let parsed = url.parse::<ureq::http::Uri>().ok().filter(|uri| uri.host().is_some());
            let is_web =
                parsed.is_some_and(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
            ensure!(
                is_web,
                refused(format!(
                    "\"{url:.80}\" is not an address that starts with http:// or https://"
                ))
            );
        }
        ensure!(
            self.wiki.as_ref().is_none_or(|wiki| wiki.ends_with("/api.php")),
            refused(
                "a wiki's address ends in /api.php, as in https://en.wikipedia.org/w/api.php"
                    .into()
            )
        );
        let is_reachable = self.contact.contains(['@', '/'])
            && self.contact.bytes().all(|byte| byte.is_ascii_graphic());
        ensure!(
            is_reachable || self.wiki.is_none() && self.contact.is_empty(),
            refused(
                "a wiki asks who is calling: give an email or web address with --contact".into()
            )
        );
        Ok(())
    }
}

impl Archive {
    pub fn topic_settings(&self) -> Result<TopicSettings> {
        let stored = self.texts_of("SELECT settings FROM topic_settings", [])?.pop();
        Ok(serde_json::from_str(stored.as_deref().unwrap_or("{}"))?)
    }

    pub fn set_topic_settings(&self, settings: &TopicSettings) -> Result<()> {
        settings.check()?;
        self.write(|db| {
            db.execute(
                "REPLACE INTO topic_settings VALUES (1, ?)",
                [serde_json::to_string(settings)?],
            )?;
            self.log(
                db,
                "changed where topic text comes from",
                None,
                settings.wiki.as_deref().unwrap_or_default(),
            )
        })
    }

    pub fn answer(&self, question: &str) -> Result<Option<Vec<String>>> {
        let stored =
            self.texts_of("SELECT texts FROM answers WHERE question = ?", [question])?.pop();
        Ok(stored.map(|texts| serde_json::from_str(&texts)).transpose()?)
    }

    pub fn keep_answer(&self, question: &str, texts: &[String]) -> Result<()> {
        let sql = "REPLACE INTO answers (question, texts) VALUES (?, ?)";
        self.db.execute(sql, [question, &serde_json::to_string(texts)?])?;
        Ok(())
    }

    pub fn forget_answers(&self) -> Result<usize> {
        Ok(self.db.execute("DELETE FROM answers", [])?)
    }
}
