//! Passwords and TLS.

use super::*;

#[test]
fn the_queue_is_reached_with_a_password_over_mutual_tls_and_not_without() {
    let desk = Desk::new();
    let openssl = |arguments: String| {
        let usual = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
        let ran = Ran::of(
            Command::new("openssl")
                .current_dir(desk.path(""))
                .args(usual.split(' '))
                .args(arguments.split(' ')),
        );
        assert_eq!(ran.code, 0, "{}", ran.err);
    };
    openssl("-subj /CN=authority -keyout ca.key -out ca.pem".into());
    for name in ["server", "client"] {
        let leaf = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        openssl(format!("-subj /CN={name} -keyout {name}.key -out {name}.pem {leaf}"));
    }
    let secured = "--user ada --pass s3c@ret --tlsverify --tlscert server.pem --tlskey server.key --tlscacert ca.pem";
    let nats = Nats::start(&desk, free_port(), &Vec::from_iter(secured.split(' ')));
    let url = |password: &str| format!("tls://ada:{password}@127.0.0.1:{}", nats.port);
    let files = "queue-ca = 'ca.pem'\nqueue-cert = 'client.pem'\nqueue-key = 'client.key'";
    desk.write("queue.toml", format!("queue = '{}'\n{files}", url("s3c%40ret")));
    desk.clip(MILL, "tapes/a.wav");

    let wrong = desk.run(&["ingest", "tapes", "--config", "queue.toml", "--queue", &url("guess")]);
    assert!(
        wrong.code == 1 && wrong.err.contains("authorization") && !wrong.err.contains("guess"),
        "{}",
        wrong.err
    );
    let untrusted = desk.run(&["ingest", "tapes", "--queue", &url("s3c%40ret")]);
    assert!(untrusted.code == 1 && untrusted.err.contains("certificate"), "{}", untrusted.err);
    assert!(!desk.run(&["serve", "--config", "queue.toml", "--help"]).out.contains("s3c"));

    let _worker = Worker::start(&["--config", desk.path("queue.toml").to_str().unwrap()]);
    assert_eq!(
        desk.json(&["ingest", "tapes", "--config", "queue.toml"])["added"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}
