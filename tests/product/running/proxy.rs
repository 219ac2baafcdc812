//! Behind nginx, below a path, with the settings that the project gives.

use super::*;
use crate::browser::Browser;
use crate::site::give_sound;

fn behind_nginx(desk: &Desk, port: u16) -> (Server, Running) {
    let base = format!("http://127.0.0.1:{port}/sound");
    let mut server = desk.serve(&["--base-url", &base]);
    let location = fs::read_to_string(project("deploy/nginx.conf"))
        .unwrap()
        .replace("http://127.0.0.1:8080", &server.address);
    let folders: String = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path tapes;"))
        .concat();
    let site = format!(
        "access_log access.log; {folders} server {{ listen 127.0.0.1:{port};\n{location} location / {{ return 418; }} }}"
    );
    desk.write(
        "nginx.conf",
        format!("daemon off; master_process off; pid nginx.pid; events {{}} http {{ {site} }}"),
    );
    let mut nginx = Command::new("nginx");
    let nginx = Running(
        nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(desk.path("")).spawn().unwrap(),
    );
    wait_until("nginx listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    server.address = base;
    (server, nginx)
}

#[test]
fn a_restriction_stops_sound_that_is_streaming() {
    const THREE_HOURS: u64 = 86_400_000;
    let (desk, port) = (Desk::without_model(), free_port());
    let id = desk.plant("Harbour news", "The boats went home.", true);
    give_sound(&desk, &id);
    let archive = hearken::archive::Archive::open(&desk.path("index")).unwrap();
    let copy = archive.access_copy(&archive.named(&id).unwrap()).unwrap();
    fs::File::options().write(true).open(copy).unwrap().set_len(THREE_HOURS).unwrap();
    let (server, _nginx) = behind_nginx(&desk, port);

    let path = format!("/recordings/{id}/audio.mp3");
    let mut listener = TcpStream::connect(("127.0.0.1", port)).unwrap();
    write!(listener, "GET /sound{path} HTTP/1.0\r\n\r\n").unwrap();
    listener.read_exact(&mut [0; 1_000]).unwrap();
    // The server has had the time to send it all twice over.
    for _ in 0..2 {
        let mut other = TcpStream::connect(("127.0.0.1", port)).unwrap();
        write!(other, "GET /sound{path} HTTP/1.0\r\n\r\n").unwrap();
        assert!(std::io::copy(&mut other, &mut std::io::sink()).unwrap() > THREE_HOURS);
    }
    desk.json(&["restrict", &id]);
    let rest = std::io::copy(&mut listener, &mut std::io::sink()).unwrap();
    assert!(rest < THREE_HOURS / 3, "{rest} bytes came after the restriction");
    assert_eq!(server.get(&path).status, 404);
}

#[test]
fn the_whole_site_works_below_a_path() {
    let (desk, port) = (Desk::without_model(), free_port());
    let text =
        "A new day came to the harbour, and then href=\"/x\" was said, and the boats went home.";
    let id = desk.plant("Harbour news", text, true);
    give_sound(&desk, &id);
    let (server, _nginx) = behind_nginx(&desk, port);
    let (host, base) = (format!("http://127.0.0.1:{port}"), &server.address);

    let browser = Browser::start();
    browser.go(base);
    browser.search("harbour");
    assert!((1.5..3.1).contains(&browser.played_from(|| browser.click(".hit"))));
    browser.click(".title a");
    browser.wait_for("document.querySelector('.transcript')?.textContent.includes('href=\"/x\"')");
    browser.click(".cite-now");
    browser.wait_for(&format!(
        "document.querySelector('dialog[open]')?.textContent.includes('{base}/recordings/{id}')"
    ));
    browser.go(&server.sign_in);
    browser
        .wait_for("location.pathname == '/sound/' && document.querySelector('.account') != null");

    // Every page that staff can reach by links, each of which must stay below the path.
    let crawl = "const seen = new Set(['/sound/']), strays = [];
        for (const path of seen) {
            const request = new XMLHttpRequest();
            request.open('GET', path, false);
            request.send();
            if (request.status >= 400) strays.push(path + ' ' + request.status);
            const page = new DOMParser().parseFromString(request.responseText, 'text/html');
            for (const node of page.querySelectorAll('*')) for (const {name, value} of node.attributes) {
                if (value.startsWith('/') && !value.startsWith('/sound/')) strays.push(value);
                else if (value.startsWith('/') && name == 'href') seen.add(value.split(/[?#]/)[0]);
            }
        }
        return [seen.size > 25, strays.filter(stray => !stray.endsWith(' 400'))];";
    assert_eq!(browser.value(&format!("(() => {{ {crawl} }})()")), serde_json::json!([true, []]));
    browser.go(&format!("{base}/desk/recordings/{id}/documents"));
    desk.write("guide.txt", "A guide to the quillwort.");
    browser.choose_file(&desk.path("guide.txt"));
    browser.click("form.fields button");
    browser.wait_for("document.querySelector('.list a')?.textContent == 'guide.txt'");

    assert!(
        server.search("harbour")["hits"][0]["link"]
            .as_str()
            .unwrap()
            .starts_with("/sound/recordings/")
    );
    for path in [&format!("/iiif/recordings/{id}/manifest"), "/sitemap.xml"] {
        let answer = server.get(path);
        assert!(
            answer.text().contains(base)
                && answer.text().matches(&host).count() == answer.text().matches(base).count()
        );
    }
    assert!(server.get("/api/openapi.json").text().contains("\"url\": \"/sound/\""));
    assert_eq!(server.get("/metrics").status, 404);
    let log = fs::read_to_string(desk.path("access.log")).unwrap();
    assert!(
        log.contains("/peaks")
            && !log.lines().any(|line| line.contains("\" 418 ") && !line.contains("favicon")),
        "{log}"
    );
}
