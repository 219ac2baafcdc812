use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use fantoccini::error::CmdError;
use fantoccini::key::Key;
use fantoccini::{Client, ClientBuilder, Locator};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::support::*;

pub struct Browser {
    client: Client,
    runtime: Runtime,
    _driver: Running,
}

impl Browser {
    pub fn start() -> Self {
        Self::with(&[], json!({}))
    }

    /// `options` are Chromium's, as ChromeDriver takes them.
    pub fn with(more_arguments: &[&str], mut options: Value) -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver =
            Running(driver.expect("chromedriver is on the PATH; scripts/test installs it"));
        let mut lines =
            BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines.find_map(|line| {
            Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
        });
        let mut arguments = vec![
            "--headless",
            "--mute-audio",
            "--disable-gpu",
            "--disable-quic",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--window-size=1000,700",
        ];
        // Chromium will not start as root inside its sandbox.
        if Ran::of(Command::new("id").arg("-u")).out.trim() == "0" {
            arguments.push("--no-sandbox");
        }
        options["args"] = json!([&arguments, more_arguments].concat());
        let mut builder =
            ClientBuilder::new(hyper_util::client::legacy::connect::HttpConnector::new());
        builder.capabilities([("goog:chromeOptions".into(), options)].into_iter().collect());
        let runtime = Runtime::new().unwrap();
        let client = runtime
            .block_on(builder.connect(&format!("http://127.0.0.1:{}", port.unwrap())))
            .unwrap();
        Self { client, runtime, _driver: driver }
    }

    pub fn go(&self, address: &str) {
        self.runtime.block_on(self.client.goto(address)).unwrap();
    }

    pub fn click(&self, selector: &str) {
        let click = async || {
            let element = self.client.find(Locator::Css(selector)).await?;
            // Clear of the player and the bars that stick to the top.
            let scroll = "arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})";
            self.client.execute(scroll, vec![serde_json::to_value(&element)?]).await?;
            element.click().await
        };
        wait_until(selector, || self.unless_page_changes(selector, click()).is_some());
    }

    /// A page's script may replace an element, or the whole page, in the middle of a command.
    fn unless_page_changes<T>(
        &self,
        about: &str,
        command: impl Future<Output = Result<T, CmdError>>,
    ) -> Option<T> {
        match self.runtime.block_on(command) {
            Err(error) if error.is_no_such_element() || error.is_stale_element_reference() => None,
            Err(error) if error.to_string().contains("aborted by navigation") => None,
            other => Some(other.unwrap_or_else(|error| panic!("{about}: {error}"))),
        }
    }

    pub fn press(&self, keys: &str) {
        self.runtime
            .block_on(async { self.client.active_element().await?.send_keys(keys).await })
            .unwrap();
    }

    pub fn choose_file(&self, file: &std::path::Path) {
        let choose = async {
            let chooser = self.client.wait().for_element(Locator::Css("[type=file]")).await?;
            chooser.clear().await?;
            chooser.send_keys(file.to_str().unwrap()).await
        };
        self.runtime.block_on(choose).unwrap();
    }

    pub fn search(&self, query: &str) {
        self.click("input[name=q]");
        self.press(&format!("{query}{}", Key::Enter));
        self.wait_for("location.pathname.endsWith('/search') && document.readyState == 'complete'");
    }

    pub fn value(&self, expression: &str) -> Value {
        self.runtime.block_on(self.evaluate(expression)).unwrap()
    }

    async fn evaluate(&self, expression: &str) -> Result<Value, CmdError> {
        let script = format!("const audio = document.querySelector('audio'); return {expression}");
        self.client.execute(&script, Vec::new()).await
    }

    pub fn wait_for(&self, condition: &str) {
        wait_until(condition, || {
            self.unless_page_changes(condition, self.evaluate(condition)) == Some(json!(true))
        });
    }

    /// Where playing last began, once sound has really been played from there.
    pub fn played_from(&self, action: impl FnOnce()) -> f64 {
        self.value("window.from = undefined, audio.addEventListener('seeking', () => window.from = audio.currentTime)");
        action();
        self.wait_for("!audio.paused && audio.currentTime > window.from + 0.2");
        self.value("audio.pause(), window.from").as_f64().unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(self.client.clone().close());
    }
}

/// The words that the model hears in `length` seconds of a file, from `start` on.
pub fn heard_at(desk: &Desk, file: &std::path::Path, start: f64, length: f64) -> String {
    desk.ffmpeg(&[file.into()], &format!("-ss {start} -t {length} heard.wav"));
    desk.run(&["transcribe", "heard.wav"]).out
}

#[test]
fn a_search_plays_the_word_and_the_transcript_follows() {
    let desk = Desk::new();
    desk.ffmpeg(
        &[DROUGHT, SATELLITE].map(sample),
        "-filter_complex concat=v=0:a=1 tapes/talks.flac",
    );
    desk.json(&["ingest", "tapes"]);
    let (server, browser) = (desk.serve(&[]), Browser::start());
    browser.go(&server.sign_in);
    browser.search("rockets");
    assert_eq!(browser.value("document.querySelector('.hit mark').textContent"), "rocket");

    let from = browser.played_from(|| browser.click(".hit .time"));
    let heard = heard_at(&desk, &desk.path("tapes/talks.flac"), from, 2.0);
    assert!(heard.contains("rocket") && !heard.contains("Scientists"), "at {from}: {heard}");

    browser.click(".list h2 a");
    browser.wait_for(&format!(
        "location.pathname.startsWith('/recordings') && audio?.currentTime >= {from} - 0.2"
    ));
    assert_eq!(browser.value("document.querySelector('.transcript mark').textContent"), "rocket");
    let wheat = desk.json(&["search", "wheat"])["hits"][0]["start"].as_f64().unwrap();
    browser.value("audio.pause(), document.querySelector('#follow').click()");
    browser.value("document.querySelector('.words').scrollIntoView({block: 'center'})");
    browser.value(
        "document.querySelector('.words').dispatchEvent(new Event('pointerover', {bubbles: true}))",
    );
    let from = browser.played_from(|| browser.click(&format!("[data-t='{wheat}']")));
    assert!((wheat - 0.3..wheat + 0.2).contains(&from), "{from} for {wheat}");
    browser.value("window.followed = new Set(), setInterval(() => followed.add(document.querySelector('.now')?.textContent), 20), void audio.play()");
    browser.wait_for("followed.has('harvest.')");

    browser.value("audio.pause(), document.querySelector('.transcript a').focus()");
    assert_eq!(
        browser.value(
            "[...document.querySelectorAll('.transcript a')].filter(a => a.tabIndex == 0).length"
        ),
        1
    );
    let from = browser.played_from(|| browser.press(&format!("{}{}", Key::Down, Key::Enter)));
    let second = browser
        .value("Number(document.querySelector('.transcript p + p').dataset.times.split(' ')[0])")
        .as_f64()
        .unwrap();
    assert!((second - 0.3..second + 0.2).contains(&from), "{from} for {second}");
}

#[test]
fn staff_upload_a_reference_and_a_click_plays_an_error() {
    let desk = Desk::new();
    desk.json(&["ingest", sample(SATELLITE).to_str().unwrap()]);
    desk.write("1957-satellite-talk.txt", script(SATELLITE).replace("rocket", "racket"));
    desk.write("large.txt", vec![b'a'; 20_000_001]);
    let (server, browser) = (desk.serve(&[]), Browser::start());
    browser.go(&server.sign_in);
    browser.go(&format!("{}/accuracy", server.address));
    browser.choose_file(&desk.path("large.txt"));
    browser.wait_for("document.querySelector('[type=file]').validationMessage.includes('20 MB')");
    browser.choose_file(&desk.path("1957-satellite-talk.txt"));
    browser.click(".upload button");
    browser.wait_for("document.querySelector('#decades tbody th')?.textContent == '1950s'");
    assert_eq!(browser.value("document.querySelector('.bar0').getBBox().height > 20"), true);
    assert_eq!(
        browser.value("document.querySelector('.terms').textContent.includes('racket')"),
        true
    );

    browser.click("#recordings a");
    browser.wait_for("document.readyState == 'complete' && audio?.readyState > 0");
    let error =
        "[...document.querySelectorAll('.error')].find(a => a.textContent.includes('racket'))";
    browser.value(&format!("{error}.id = 'racket', racket.scrollIntoView()"));
    let from = browser.played_from(|| browser.click("#racket"));
    let rocket = desk.json(&["search", "rocket"])["hits"][0]["start"].as_f64().unwrap();
    assert!((rocket - 1.2..rocket - 0.5).contains(&from), "{from} for {rocket}");
    browser.value("void audio.play()");
    browser.wait_for(&format!("audio.paused && audio.currentTime > {from} + 2 && !audio.ended"));

    browser.click("[action$=remove] button");
    browser.wait_for("location.pathname == '/accuracy' && !document.querySelector('table')");
}

/// The position that a browser reports can be right while the sound is not, so this listens to it.
#[test]
fn the_browser_lands_on_a_word_near_the_end_of_a_long_variable_bitrate_mp3() {
    let desk = Desk::new();
    let parts = "[0]apad=whole_dur=1500[a];[1]atrim=0:4,apad=pad_dur=20[b];[a][b]concat=v=0:a=1";
    desk.ffmpeg(
        &[DROUGHT, LIBRARY].map(sample),
        &format!("-filter_complex {parts} -q:a 4 tapes/long.mp3"),
    );
    desk.json(&["ingest", "tapes", "--publish"]);
    let (server, browser) = (desk.serve(&[]), Browser::start());
    browser.go(&server.address);
    browser.search("welcome");
    browser.value(
        "(() => {
            const context = new AudioContext(), meter = context.createAnalyser(), wave = new Float32Array(2048);
            context.createMediaElementSource(audio).connect(meter).connect(context.destination);
            setInterval(() => {
                meter.getFloatTimeDomainData(wave);
                if (wave.some(sample => sample > 0.02)) window.soundAt ??= audio.currentTime;
            }, 10);
        })()",
    );
    let from = browser.played_from(|| browser.click(".hit mark"));
    assert!((1498.7..1499.4).contains(&from), "{from}");
    browser.value("void audio.play()");
    browser.wait_for("window.soundAt > 0 || audio.ended");
    let sound_at = browser.value("window.soundAt").as_f64().unwrap();
    assert!((1499.8..1500.8).contains(&sound_at), "{sound_at}");
}
