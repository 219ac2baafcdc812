//! Telling visitors apart, for limits, without keeping their addresses.

use std::net::{IpAddr, SocketAddr};
use std::sync::LazyLock;

use axum::http::HeaderMap;

use crate::files::{fingerprint, random_hex};

/// A mark that is the same for one address while this process lives, and means nothing afterwards.
pub fn mark(peer: SocketAddr, headers: &HeaderMap) -> String {
    static SALT: LazyLock<String> = LazyLock::new(|| random_hex::<16>().unwrap_or_default());
    fingerprint(&[&*SALT, &network(peer.ip(), headers)])
}

/// A proxy adds its client last to `X-Forwarded-For`. Only a local peer is taken to be one.
fn network(peer: IpAddr, headers: &HeaderMap) -> String {
    let is_local = match peer.to_canonical() {
        IpAddr::V4(peer) => peer.is_loopback() || peer.is_private(),
        IpAddr::V6(peer) => peer.is_loopback() || peer.is_unique_local(),
    };
    let last = headers.get_all("x-forwarded-for").iter().next_back().filter(|_| is_local);
    let client = last.and_then(|hops| hops.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
    match client.unwrap_or(peer).to_canonical() {
        IpAddr::V4(address) => address.to_string(),
        // One subscriber has a whole /64.
        IpAddr::V6(address) => format!("{:x?}", &address.segments()[..4]),
    }
}

#[test]
fn only_a_local_proxy_is_believed_and_only_about_its_own_client() {
    let of = |peer: &str, hops: &str| {
        let header = ("x-forwarded-for".parse().unwrap(), hops.parse().unwrap());
        network(peer.parse().unwrap(), &HeaderMap::from_iter([header]))
    };
    assert_eq!(of("127.0.0.1", "192.0.2.1, 192.0.2.2"), "192.0.2.2");
    assert_eq!(of("192.0.2.9", "192.0.2.1"), "192.0.2.9");
    assert_eq!(of("::1", "2001:db8::1"), of("2001:db8::2", ""));
}
