use hearken::archive::Role;

use crate::members::PASSWORD;
use crate::support::*;

#[test]
fn each_role_reaches_its_own_pages_by_cookie_or_token() {
    let desk = Desk::without_model();
    let id = desk.plant("Mill", "the looms were loud", false);
    desk.json(&["publish", &id]);
    let server = desk.serve(&[]);
    let pages = ["/accuracy", "/desk/log"];
    assert_eq!(pages.map(|page| server.get(page).status), [404, 404]);
    for (role, expected) in Role::ALL.into_iter().zip([[404, 404], [200, 404], [200, 200]]) {
        for member in [server.as_role(role), server.with_token(role)] {
            assert_eq!(pages.map(|page| member.get(page).status), expected, "{role:?}");
            let removed = member.post(&format!("/accuracy/{id}/remove"), &[]);
            assert_eq!(removed.status, if role == Role::Reader { 404 } else { 303 });
        }
    }
    let log = server.as_role(Role::Administrator).get("/desk/log");
    assert!(log.text().contains("<td>command line</td><td>changed access</td>"));
}

fn with_password(desk: &Desk, arguments: &[&str], password: &str) -> Ran {
    desk.write("password", format!("{password}\r\n"));
    Ran::of(desk.command(arguments).stdin(std::fs::File::open(desk.path("password")).unwrap()))
}

#[test]
fn the_command_line_keeps_accounts_and_never_the_last_administrator_out() {
    let desk = Desk::without_model();
    let add = |name, role, password| {
        with_password(&desk, &["user", "add", name, "--role", role], password)
    };
    assert_eq!(add("Åsa", "administrator", PASSWORD).code, 0);
    for (refused, why) in [
        (add("åsa", "reader", PASSWORD), "already an account"),
        (add("bo", "reader", "short"), "10 to 1000 characters"),
        (add("command line", "reader", PASSWORD), "no spaces"),
        (desk.run(&["user", "remove", "åsa"]), "no administrator"),
        (desk.run(&["user", "role", "åsa", "editor"]), "no administrator"),
        (desk.run(&["user", "remove", "nobody"]), "no account called"),
    ] {
        assert!(refused.code == 1 && refused.err.contains(why), "{}", refused.err);
    }
    let token = desk.json(&["user", "token", "add", "åsa"])["token"].as_str().unwrap().to_owned();
    let stored =
        String::from_utf8_lossy(&std::fs::read(desk.path("index/archive.sqlite")).unwrap())
            .into_owned();
    assert!(
        stored.contains("$argon2id$") && !stored.contains(PASSWORD) && !stored.contains(&token)
    );

    let server = desk.serve(&[]);
    assert!(server.sign_in.ends_with("/sign-in"));
    let session = server.with_session(&server.try_password("ÅSA", PASSWORD));
    let program = server.with_header("authorization", format!("Bearer {token}"));
    let statuses = || [&session, &program].map(|member| member.get("/desk/log").status);
    assert_eq!(statuses(), [200, 200]);
    with_password(&desk, &["user", "password", "åsa"], "another good password");
    assert_eq!(statuses(), [404, 200]);
    let number = desk.json(&["user", "token", "list"])["tokens"][0]["number"].to_string();
    desk.json(&["user", "token", "revoke", &number]);
    assert_eq!(statuses(), [404, 401]);
    assert_eq!(desk.json(&["log"])["total"], 4);
}

#[test]
fn the_link_makes_the_first_administrator_and_then_no_longer_counts() {
    let desk = Desk::without_model();
    let (server, second) = (desk.serve(&[]), desk.serve(&[]));
    let link = |server: &Server| server.get(server.sign_in.strip_prefix(&server.address).unwrap());
    let finder = server.with_session(&link(&server));
    let fields =
        |name, role| [("name", name), ("role", role), ("password", PASSWORD), ("again", PASSWORD)];
    let administrator =
        server.with_session(&finder.post("/desk/accounts", &fields("ann", "administrator")));
    assert_eq!((finder.get("/desk/accounts").status, link(&second).status), (404, 403));

    administrator.post("/desk/accounts", &fields("bo", "reader"));
    let bo = server.with_session(&server.try_password("bo", PASSWORD));
    let change =
        |name, fields: &[_]| administrator.post(&format!("/desk/accounts/{name}"), fields).status;
    assert_eq!(bo.get("/accuracy").status, 404);
    assert_eq!(change("bo", &[("change", "role"), ("role", "editor")]), 303);
    assert_eq!(bo.get("/accuracy").status, 200);
    assert_eq!(bo.post("/desk/accounts", &fields("cy", "administrator")).status, 404);
    assert_eq!(["ann", "bo"].map(|name| change(name, &[("change", "remove")])), [400, 303]);
    assert_eq!(bo.get("/accuracy").status, 404);
}

#[test]
fn people_change_their_own_password_and_keep_their_own_tokens() {
    let desk = Desk::without_model();
    let server = desk.serve(&[]);
    let (here, elsewhere) = (server.as_role(Role::Reader), server.as_role(Role::Reader));
    let change = |present, again| {
        here.post(
            "/account/password",
            &[("present", present), ("password", "a new password"), ("again", again)],
        )
    };
    assert_eq!(
        [change("wrong", "a new password"), change(PASSWORD, "a slip")].map(|a| a.status),
        [400; 2]
    );
    let here = server.with_session(&change(PASSWORD, "a new password"));
    assert_eq!([&here, &elsewhere].map(|member| member.get("/account").status), [200, 404]);
    assert_eq!(server.try_password("reader", PASSWORD).status, 403);

    let made = here.post("/account/tokens", &[("label", "harvester")]);
    let token = &made.text().split_once("id=\"new-token\">").unwrap().1[..48];
    assert!(!here.get("/account").text().contains(token));
    let program = server.with_header("authorization", format!("Bearer {token}"));
    assert_eq!(program.post("/account/tokens", &[]).status, 404);
    let number = desk.json(&["user", "token", "list"])["tokens"][0]["number"].to_string();
    let revoke = [("number", number.as_str())];
    assert_eq!(server.as_role(Role::Editor).post("/account/tokens/revoke", &revoke).status, 400);
    assert_eq!(program.get("/api/search").status, 200);
    here.post("/account/tokens/revoke", &revoke);
    assert_eq!(program.get("/api/search").status, 401);
}

#[test]
fn guessing_is_slowed_alike_for_every_name_and_sign_ins_expire() {
    let desk = Desk::without_model();
    let server = desk.serve(&[]);
    let editor = server.as_role(Role::Editor);
    for name in ["editor", "nobody"] {
        let statuses = [(); 6].map(|()| server.try_password(name, "a wrong guess").status);
        assert_eq!(statuses, [403, 403, 403, 403, 403, 429]);
    }
    assert_eq!(server.try_password("editor", PASSWORD).status, 429);
    assert_eq!(editor.get("/accuracy").status, 200);

    let database = rusqlite::Connection::open(desk.path("index/archive.sqlite")).unwrap();
    let later = "UPDATE attempts SET last_at = last_at - 31; UPDATE secrets SET expires_at = expires_at - 14 * 86400";
    database.execute_batch(later).unwrap();
    assert_eq!(editor.get("/accuracy").status, 404);
    assert_eq!(server.try_password("editor", PASSWORD).status, 303);
}

#[test]
fn signing_in_and_out_take_the_sites_own_form() {
    let desk = Desk::without_model();
    let server = desk.serve(&[]);
    let editor = server.as_role(Role::Editor);
    let fields = [("name", "editor"), ("password", PASSWORD)];
    for visitor in
        [server.with_header("cookie", String::new()), server.with_session(&server.get("/sign-in"))]
    {
        let answer = visitor.post("/sign-in", &fields);
        assert!(answer.status == 403 && !answer.headers.contains_key("set-cookie"));
    }
    assert_eq!(editor.send("POST", "/sign-out", &[], &[]).status, 403);
    assert_eq!(editor.get("/accuracy").status, 200);
    assert_eq!(editor.post("/sign-out", &[]).status, 303);
    assert_eq!(editor.get("/accuracy").status, 404);
}

#[test]
fn a_guesser_cannot_keep_out_a_browser_that_has_signed_in() {
    let desk = Desk::without_model();
    let archive = hearken::archive::Archive::open_or_create(&desk.path("index")).unwrap();
    for name in ["ann", "bo"] {
        archive.add_account(name, Role::Editor, PASSWORD).unwrap();
    }
    let tried = |name, password, browser| archive.sign_in(name, password, browser);
    assert!(tried("ann", PASSWORD, "hers").unwrap().is_some());
    assert!(tried("bo", PASSWORD, "his").unwrap().is_some());
    let waits = |browser| [(); 6].map(|()| tried("ann", "a guess", browser).is_err());
    assert_eq!(waits("new"), [false, false, false, false, false, true]);
    assert!(tried("ann", PASSWORD, "his").is_err());
    assert!(tried("Ann", PASSWORD, "hers").unwrap().is_some());
    assert!(tried("ann", PASSWORD, "new").is_err());
    assert_eq!(waits("hers"), [false, false, false, false, false, true]);
}
