//! Using a server as someone with an account.

use hearken::archive::{Archive, Role};

use crate::support::{Answer, Server};

pub const PASSWORD: &str = "a long enough password";

pub struct Member<'a> {
    server: &'a Server,
    /// The header that says who this is.
    pub header: (&'static str, String),
    /// Empty with an API token.
    pub form_token: String,
}

impl Server {
    /// Signed in through the form, as an account that is named after its role. Once there is an
    /// administrator, `sign_in` no longer works.
    pub fn as_role(&self, role: Role) -> Member<'_> {
        self.add_account(role);
        let answer = self.try_password(role.name(), PASSWORD);
        assert_eq!(answer.status, 303, "{}", answer.text());
        self.with_session(&answer)
    }

    /// The same account, by an API token.
    pub fn with_token(&self, role: Role) -> Member<'_> {
        let archive = self.add_account(role);
        let token = archive.new_token(&archive.account(role.name()).unwrap(), "", 1).unwrap();
        self.with_header("authorization", format!("Bearer {token}"))
    }

    pub fn with_header(&self, name: &'static str, value: String) -> Member<'_> {
        Member { server: self, header: (name, value), form_token: String::new() }
    }

    /// Whoever was given the cookie of `answer`.
    pub fn with_session(&self, answer: &Answer) -> Member<'_> {
        let cookie = answer.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap();
        let member = self.with_header("cookie", cookie.into());
        Member { form_token: hidden_field(&member.get("/help"), "form_token"), ..member }
    }

    pub fn try_password(&self, name: &str, password: &str) -> Answer {
        let page = self.get("/sign-in");
        let token = hidden_field(&page, "sign_in_token");
        let fields = [("sign_in_token", &*token), ("name", name), ("password", password)];
        self.with_session(&page).post("/sign-in", &fields)
    }

    fn add_account(&self, role: Role) -> Archive {
        let archive = Archive::open(&self.archive).unwrap();
        if archive.account(role.name()).is_err() {
            archive.add_account(role.name(), role, PASSWORD).unwrap();
        }
        archive
    }
}

/// Empty if the page has none.
fn hidden_field(page: &Answer, name: &str) -> String {
    let rest = page.text().split_once(&format!("name=\"{name}\" value=\"")).map(|(_, rest)| rest);
    rest.and_then(|rest| rest.split('"').next()).unwrap_or_default().into()
}

impl Member<'_> {
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
        let headers = [headers, &[(self.header.0, &self.header.1)]].concat();
        self.server.send(method, path, &headers, body)
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, &[], &[])
    }

    /// Sends a form, with its token.
    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Answer {
        self.upload(path, fields, &[])
    }

    /// Sends a form with its token first, and then files, each with its name.
    pub fn upload(&self, path: &str, fields: &[(&str, &str)], files: &[(&str, &[u8])]) -> Answer {
        let mut body = Vec::new();
        let mut part = |names: String, content: &[u8]| {
            let head = format!("--edge-of-part\r\nContent-Disposition: form-data; {names}\r\n\r\n");
            body.extend([head.as_bytes(), content, b"\r\n"].concat());
        };
        for (name, value) in [("form_token", self.form_token.as_str())].iter().chain(fields) {
            part(format!("name=\"{name}\""), value.as_bytes());
        }
        for (name, content) in files {
            part(format!("name=\"files\"; filename=\"{name}\""), content);
        }
        body.extend(b"--edge-of-part--\r\n");
        let kind = ("content-type", "multipart/form-data; boundary=edge-of-part");
        self.send("POST", path, &[kind], &body)
    }
}
