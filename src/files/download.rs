//! Downloading. A file whose size and hash are known resumes where an earlier try stopped.

use std::fs::{self, File, OpenOptions};
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::files;

/// Tries in a row that may bring nothing new before the download is given up.
const FRUITLESS_TRIES: u32 = 3;

pub struct RemoteFile<'a> {
    pub name: &'a str,
    pub size: u64,
    pub sha256: &'a str,
}

/// Makes sure that `folder` holds an intact copy of `file`, fetching it from under `address`.
pub fn download(
    address: &str,
    file: &RemoteFile,
    folder: &Path,
    progress: &mut dyn FnMut(u64),
) -> Result<()> {
    let (target, partial) = (folder.join(file.name), folder.join(format!("{}.part", file.name)));
    let intact =
        |path| File::open(path).and_then(files::sha256).is_ok_and(|hash| hash == file.sha256);
    if intact(&target) {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    if target.exists() {
        fs::rename(&target, &partial)?;
    }
    // What an earlier run left may be damaged, so a wrong hash earns one try from the start.
    for _ in 0..2 {
        fetch(&format!("{address}/{}", file.name), file.size, &partial, progress)?;
        if intact(&partial) {
            return Ok(files::commit(&partial, &target)?);
        }
        fs::remove_file(&partial)?;
    }
    bail!("{} arrived with the wrong checksum, twice", file.name)
}

/// Fetches a small file of unknown size in one try, so that being offline is noticed at once.
pub fn open(url: &str) -> Result<impl Read + use<>, ureq::Error> {
    let response = agent(Duration::from_secs(5), Duration::from_secs(30)).get(url).call()?;
    Ok(response.into_body().into_reader())
}

/// One try at a question for another site, whose keepers may want to know whom to `contact`. Any
/// status is an answer.
pub fn ask(url: &str, parameters: &[(String, String)], contact: &str) -> Result<Response<Body>> {
    let request = agent(Duration::from_secs(5), Duration::from_secs(30)).get(url);
    let request = request.query_pairs(parameters.iter().map(|(name, value)| (name, value)));
    let name = format!("Hearken/{} ({contact})", env!("CARGO_PKG_VERSION"));
    let request = request.header("user-agent", name.trim_end_matches(" ()")).config();
    Ok(request
        .http_status_as_error(false)
        .timeout_global(Some(Duration::from_secs(120)))
        .build()
        .call()?)
}

fn agent(to_connect: Duration, per_read: Duration) -> Agent {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("hearken/", env!("CARGO_PKG_VERSION")))
        .timeout_resolve(Some(to_connect))
        .timeout_connect(Some(to_connect))
        .timeout_per_read(Some(per_read))
        .build()
        .new_agent()
}

fn fetch(url: &str, size: u64, partial: &Path, progress: &mut dyn FnMut(u64)) -> Result<()> {
    let agent = agent(Duration::from_secs(30), Duration::from_secs(300));
    let mut out = OpenOptions::new().create(true).append(true).open(partial)?;
    let (mut most, mut fruitless) = (out.metadata()?.len(), 0);
    while out.metadata()?.len() < size {
        if let Err(error) = fetch_rest(&agent, url, size, &mut out, progress) {
            let have = out.metadata()?.len();
            fruitless = if have > most { 0 } else { fruitless + 1 };
            most = most.max(have);
            if fruitless == FRUITLESS_TRIES {
                return Err(error);
            }
            std::thread::sleep(Duration::from_millis(500) * fruitless);
        }
    }
    Ok(())
}

fn fetch_rest(
    agent: &Agent,
    url: &str,
    size: u64,
    out: &mut File,
    progress: &mut dyn FnMut(u64),
) -> Result<()> {
    let mut have = out.metadata()?.len();
    let response = agent.get(url).header("Range", format!("bytes={have}-")).call()?;
    if response.status() != StatusCode::PARTIAL_CONTENT {
        out.set_len(0)?;
        have = 0;
    }
    let mut body = response.into_body().into_reader();
    let mut buffer = vec![0; 1 << 18];
    while have < size {
        let count = body.read(&mut buffer)?;
        ensure!(count > 0, "the download stopped after {have} of {size} bytes");
        out.write_all(&buffer[..count]).context("cannot write to the cache")?;
        have += count as u64;
        progress(have);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;
    use std::sync::mpsc;

    use super::*;

    const CONTENT: &[u8] = b"0123456789abcdefghij";

    /// Serves `content` but hangs up after eight bytes, and reports where each request started.
    fn flaky_server(content: &'static [u8]) -> (String, mpsc::Receiver<usize>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let (starts, seen) = mpsc::channel();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let headers: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let range =
                    headers.iter().find_map(|line| line.strip_prefix("range: bytes=")).unwrap();
                let start: usize = range.trim_end_matches('-').parse().unwrap();
                starts.send(start).unwrap();
                let rest = &content[start..];
                let head = format!(
                    "HTTP/1.1 206 Partial Content\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                    rest.len()
                );
                stream.write_all(&[head.as_bytes(), &rest[..rest.len().min(8)]].concat()).unwrap();
            }
        });
        (address, seen)
    }

    /// Downloads into a folder that already holds `left`, and returns the requests' offsets.
    fn download_over(left: (&str, &[u8]), served: &'static [u8]) -> Result<Vec<usize>> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(left.0), left.1).unwrap();
        let (address, starts) = flaky_server(served);
        let file = RemoteFile {
            name: "m",
            size: CONTENT.len() as u64,
            sha256: &files::sha256(CONTENT).unwrap(),
        };
        download(&address, &file, folder.path(), &mut |_| ())?;
        assert_eq!(fs::read(folder.path().join("m")).unwrap(), CONTENT);
        Ok(starts.try_iter().collect())
    }

    #[test]
    fn a_cut_off_download_resumes() {
        assert_eq!(download_over(("m.part", b"012"), CONTENT).unwrap(), [3, 11, 19]);
        assert_eq!(download_over(("m", b"0123456789abc"), CONTENT).unwrap(), [13]);
    }

    #[test]
    fn an_intact_file_is_not_fetched_and_a_damaged_one_is() {
        assert!(download_over(("m", CONTENT), CONTENT).unwrap().is_empty());
        assert_eq!(download_over(("m", b"0123456789ABCDEFGHIJ"), CONTENT).unwrap(), [0, 8, 16]);
    }

    #[test]
    fn wrong_content_is_refused() {
        let error = download_over(("other", b""), b"0123456789ABCDEFGHIJ").unwrap_err();
        assert!(error.to_string().contains("wrong checksum"), "{error}");
    }
}
