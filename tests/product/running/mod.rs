//! Hearken as a service: its settings, limits, log and proxy.

mod background;
mod proxy;

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use hearken::archive::Role;
use serde_json::Value;

use crate::support::*;

#[test]
fn the_command_line_overrides_the_environment_and_that_the_settings_file() {
    let desk = Desk::without_model();
    desk.write(
        "etc/settings.toml",
        "\u{feff}Archive = 'kept'\r\nno_meaning = true\r\nallow-folder = ['.']\r\n",
    );
    desk.write("hearken.toml", "archive = 'usual'");
    let made = |command: &mut Command, folder: &str| {
        assert_eq!(Ran::of(command.args(["names", "add", "Ada"])).code, 0);
        assert!(desk.path(folder).join("archive.sqlite").exists(), "{folder}");
    };
    made(&mut desk.command(&[]), "usual");
    made(&mut desk.command(&["--config=etc/settings.toml"]), "etc/kept");
    made(
        desk.command(&[])
            .env("HEARKEN_CONFIG", "etc/settings.toml")
            .env("HEARKEN_ARCHIVE", "second"),
        "second",
    );
    made(desk.command(&["--archive", "third"]).env("HEARKEN_ARCHIVE", "second"), "third");
    for (whisper, used) in [("models/own", "etc/models/own"), ("Base", "Base")] {
        desk.write("etc/settings.toml", format!("whisper = '{whisper}'"));
        let help = desk.run(&["--config", "etc/settings.toml", "--help"]).out;
        assert!(help.contains(&format!("[default: {used}]")), "{help}");
    }
    for (settings, cause) in [
        ("lisen = 'x'", "no setting \"lisen\"; there are"),
        ("listen = 1.5", "listen: give"),
        ("listen = ", "line 1"),
        ("publish = true", "no setting"),
    ] {
        desk.write("hearken.toml", settings);
        let ran = desk.run(&["status"]);
        assert!(ran.code == 1 && ran.err.contains(cause), "{}", ran.err);
    }
    let example = fs::read_to_string(project("deploy/hearken.toml")).unwrap();
    desk.write(
        "hearken.toml",
        String::from_iter(
            example.lines().skip(1).map(|line| line.trim_start_matches("# ").to_owned() + "\n"),
        ),
    );
    assert!(desk.run(&["serve", "--help"]).out.contains("[default: https://example.org/sound]"));
}

#[test]
fn health_metrics_and_the_log_tell_operators_all_but_what_is_private() {
    let desk = Desk::without_model();
    desk.plant("Open", "The boats came home.", true);
    desk.plant("Closed", "The zeppelin flew.", false);
    let mut server = desk.serve(&["--log-format", "json"]);
    assert!(server.get("/health").text().contains("\"ok\""));
    server.search("quillwort");
    let metrics = server.get("/metrics");
    for line in [
        "hearken_requests_total{route=\"/api/search\",status=\"200\"} 1\n",
        "hearken_public_recordings 1\n",
        "# EOF\n",
    ] {
        assert!(metrics.text().contains(line), "{}", metrics.text());
    }
    assert!(!metrics.text().contains("hearken_recordings"));
    assert!(
        server.with_token(Role::Editor).get("/metrics").text().contains("hearken_recordings 2\n")
    );

    // A request that is under way is answered before the server goes.
    let mut slow = TcpStream::connect(server.address.trim_start_matches("http://")).unwrap();
    slow.write_all(b"POST /oai HTTP/1.1\r\nhost: x\r\nexpect: 100-continue\r\ncontent-type: application/x-www-form-urlencoded\r\ncontent-length: 13\r\n\r\n").unwrap();
    slow.read_exact(&mut [0; 25]).unwrap();
    server.process.signal("TERM");
    let log = || fs::read_to_string(desk.path("serve.log")).unwrap();
    wait_until("it is stopping", || log().contains("stopping"));
    slow.write_all(b"verb=Identify").unwrap();
    assert!(std::io::read_to_string(slow).unwrap().starts_with("HTTP/1.1 "));
    assert!(server.process.0.wait().unwrap().success());
    let lines: Vec<Value> = log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["route"] == "/api/search"
        && line["status"] == 200
        && line["level"] == "INFO"));
    assert!(!log().contains("quillwort"));
}

#[test]
fn one_visitor_cannot_ask_too_often_or_hold_a_connection() {
    let desk = Desk::without_model();
    let server = desk.serve(&["--requests-per-minute", "3", "--request-seconds", "2"]);
    let from = |address, path| server.request("GET", path, &[("x-forwarded-for", address)]);
    assert_eq!([(); 4].map(|()| from("192.0.2.1", "/help").status), [200, 200, 200, 429]);
    let refused = from("192.0.2.1", "/api/search?q=a");
    assert!(
        refused.headers.contains_key("retry-after") && refused.text().starts_with("{\"error\"")
    );
    assert_eq!(
        [
            from("192.0.2.2", "/help").status,
            from("192.0.2.1", "/health").status,
            server.get("/help").status
        ],
        [200; 3]
    );

    let answer_to = |start: &str| {
        let mut stream = TcpStream::connect(server.address.trim_start_matches("http://")).unwrap();
        stream.write_all(start.as_bytes()).unwrap();
        std::io::read_to_string(stream).unwrap()
    };
    assert!(!answer_to("GET /help HTTP/1.1\r\nhost").contains(" 200 "));
    assert!(
        answer_to("POST /sign-in HTTP/1.1\r\nhost: x\r\ncontent-length: 9\r\n\r\n")
            .starts_with("HTTP/1.1 503")
    );
}

#[test]
fn the_shell_completes_commands_and_each_has_a_man_page() {
    let desk = Desk::without_model();
    desk.write("hearken.bash", desk.run(&["completions", "bash"]).out);
    let complete = ". ./hearken.bash; COMP_WORDS=(hearken har); COMP_CWORD=1; _hearken hearken har hearken; echo ${COMPREPLY[@]}";
    assert_eq!(
        Ran::of(Command::new("bash").current_dir(desk.path("")).args(["-c", complete])).out,
        "harvest\n"
    );
    assert!(desk.run(&["manual"]).out.contains(".TH hearken 1"));
    assert_eq!(desk.run(&["manual", "--out", "man"]).code, 0);
    assert!(
        fs::read_to_string(desk.path("man/hearken-serve.1")).unwrap().contains("HEARKEN_BASE_URL")
    );
}
