//! The parts of URLs. Nothing is checked: a part that cannot be found is empty.

use std::ops::Range;

use base::Result;
use column::DataType;
use expr::{Call, Function, Kernel, scalar};
use memchr::{memchr, memchr2, memchr3};
use text::parse_exact;

use crate::table::table;
use crate::text::split::pieces;

pub const FUNCTIONS: &[Function] = table! {
    PORT, PORT_RFC, CUT_QUERY_STRING, CUT_WWW, URL_HIERARCHY, URL_PATH_HIERARCHY;
    /// The scheme.
    /// Example: `protocol('https://example.org/')` gives `https`.
    "protocol" => kernel(|call| part(call, protocol)).aliases("url_extract_protocol");
    /// The host, if it has a dot in it.
    /// Example: `domain('https://www.example.org:8080/a')` gives `www.example.org`.
    "domain" => kernel(|call| part(call, domain));
    /// Like `domain`, and knows IPv6 addresses and passwords.
    /// Example: `domainRFC('https://me:pw@[::1]:8080/')` gives `::1`.
    "domainRFC" => kernel(|call| part(call, strict_domain)).aliases("url_extract_host");
    /// The host without a leading `www.`.
    /// Example: `domainWithoutWWW('https://www.example.org/')` gives `example.org`.
    "domainWithoutWWW" => kernel(|call| part(call, |url| without_www(url, domain(url))));
    /// `domainRFC` without a leading `www.`.
    /// Example: `domainWithoutWWWRFC('https://me:pw@www.example.org/')` gives `example.org`.
    "domainWithoutWWWRFC" => kernel(|call| part(call, |url| without_www(url, strict_domain(url))));
    /// The last label of the host.
    /// Example: `topLevelDomain('https://www.example.org/')` gives `org`.
    "topLevelDomain" => kernel(|call| part(call, |url| top_level(url, domain(url))));
    /// The last label of `domainRFC`.
    /// Example: `topLevelDomainRFC('https://me:pw@example.org/')` gives `org`.
    "topLevelDomainRFC" => kernel(|call| part(call, |url| top_level(url, strict_domain(url))));
    /// The label before the last, or before a pair such as `co.uk`.
    /// Example: `firstSignificantSubdomain('https://a.example.co.uk/')` gives `example`.
    "firstSignificantSubdomain" => kernel(|call| part(call, |url| {
        let site = site(url, without_www(url, domain(url)));
        site.start..find(url, site.clone(), b".")
    }));
    /// Like `firstSignificantSubdomain`, from `domainRFC`.
    /// Example: `firstSignificantSubdomainRFC('https://me:pw@a.example.org/')` gives `example`.
    "firstSignificantSubdomainRFC" => kernel(|call| part(call, |url| {
        let site = site(url, without_www(url, strict_domain(url)));
        site.start..find(url, site.clone(), b".")
    }));
    /// The host from `firstSignificantSubdomain` on.
    /// Example: `cutToFirstSignificantSubdomain('https://a.example.co.uk/')` gives `example.co.uk`.
    "cutToFirstSignificantSubdomain" => kernel(|call| part(call, |url| site(url, without_www(url, domain(url)))));
    /// Like `cutToFirstSignificantSubdomain`, where `www` counts as any other label.
    /// Example: `cutToFirstSignificantSubdomainWithWWW('www.example')` gives `www.example`.
    "cutToFirstSignificantSubdomainWithWWW" => kernel(|call| part(call, |url| site(url, domain(url))));
    /// Like `cutToFirstSignificantSubdomain`, from `domainRFC`.
    /// Example: `cutToFirstSignificantSubdomainRFC('https://me:pw@a.example.org/')` gives `example.org`.
    "cutToFirstSignificantSubdomainRFC" => kernel(|call| part(call, |url| site(url, without_www(url, strict_domain(url)))));
    /// Like `cutToFirstSignificantSubdomainWithWWW`, from `domainRFC`.
    /// Example: `cutToFirstSignificantSubdomainWithWWWRFC('https://me:pw@www.org/')` gives `www.org`.
    "cutToFirstSignificantSubdomainWithWWWRFC" => kernel(|call| part(call, |url| site(url, strict_domain(url))));
    /// The user, host and port.
    /// Example: `netloc('https://me@example.org:8080/a')` gives `me@example.org:8080`.
    "netloc" => kernel(|call| part(call, authority));
    /// The path, without the query and fragment.
    /// Example: `path('https://example.org/a/b?c#d')` gives `/a/b`.
    "path" => kernel(|call| part(call, |url| path_start(url)..find(url, path_start(url)..url.len(), b"?#")));
    /// The path with the query and fragment.
    /// Example: `pathFull('https://example.org/a?b#c')` gives `/a?b#c`.
    "pathFull" => kernel(|call| part(call, |url| path_start(url)..url.len()));
    /// What stands between `?` and `#`.
    /// Example: `queryString('/a?b=1#c')` gives `b=1`.
    "queryString" => kernel(|call| part(call, |url| without_first(query(url))));
    /// What follows `#`.
    /// Example: `fragment('/a?b=1#c')` gives `c`.
    "fragment" => kernel(|call| part(call, |url| without_first(tail(url, b"#"))));
    /// What follows `?`.
    /// Example: `queryStringAndFragment('/a?b=1#c')` gives `b=1#c`.
    "queryStringAndFragment" => kernel(|call| part(call, |url| match tail(url, b"?") {
        query if query.is_empty() => tail(url, b"#"),
        query => without_first(query),
    }));
    /// Drops the fragment.
    /// Example: `cutFragment('/a?b=1#c')` gives `/a?b=1`.
    "cutFragment" => kernel(|call| part(call, |url| 0..tail(url, b"#").start));
    /// Drops the query and the fragment.
    /// Example: `cutQueryStringAndFragment('/a?b=1#c')` gives `/a`.
    "cutQueryStringAndFragment" => kernel(|call| part(call, |url| match tail(url, b"?") {
        query if query.is_empty() => 0..tail(url, b"#").start,
        query => 0..query.start,
    }));
};

fn part(call: &Call, locate: fn(&[u8]) -> Range<usize>) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect(0, "a string", DataType::is_string)?;
    let kernel = Kernel::new(DataType::String, move |args| Ok(args.strings(0).substrings(|_, url| locate(url)).into()));
    Ok(kernel.can_fail(false))
}

/// Where one of up to three `symbols` first stands in a range, or else the range's end.
#[inline]
pub(super) fn find(url: &[u8], within: Range<usize>, symbols: &[u8]) -> usize {
    let text = &url[within.clone()];
    let found = match *symbols {
        [only] => memchr(only, text),
        [first, second] => memchr2(first, second, text),
        _ => memchr3(symbols[0], symbols[1], symbols[2], text),
    };
    found.map_or(within.end, |found| within.start + found)
}

fn tail(url: &[u8], symbol: &[u8]) -> Range<usize> {
    find(url, 0..url.len(), symbol)..url.len()
}

fn without_first(range: Range<usize>) -> Range<usize> {
    range.end.min(range.start + 1)..range.end
}

fn query(url: &[u8]) -> Range<usize> {
    tail(url, b"?").start..find(url, tail(url, b"?"), b"#")
}

fn scheme_length(url: &[u8]) -> usize {
    let length = url.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
    if url.first().is_some_and(u8::is_ascii_alphabetic) { length } else { 0 }
}

fn protocol(url: &[u8]) -> Range<usize> {
    let length = scheme_length(url);
    0..if url.get(length) == Some(&b':') && length + 4 <= url.len() { length } else { 0 }
}

/// Where the host's part begins, if two slashes say so.
fn after_slashes(url: &[u8]) -> Option<usize> {
    let length = scheme_length(url);
    if url.starts_with(b"//") { Some(2) } else { url[length..].starts_with(b"://").then_some(length + 3) }
}

fn authority(url: &[u8]) -> Range<usize> {
    let start = after_slashes(url).unwrap_or(0);
    start..find(url, start..url.len(), b"/?#")
}

fn path_start(url: &[u8]) -> usize {
    let slash = find(url, 0..url.len(), b"/");
    if url[slash..].starts_with(b"//") { find(url, slash + 2..url.len(), b"/") } else { slash }
}

fn domain(url: &[u8]) -> Range<usize> {
    host(url, after_slashes(url).unwrap_or(0))
}

/// A host that ends at the first colon, even if that belongs to a password.
fn host(url: &[u8], mut start: usize) -> Range<usize> {
    let mut end = start;
    let mut dot = None;
    while let Some(byte) = url.get(end) {
        match byte {
            b'.' => dot = Some(end),
            b':' | b'/' | b'?' | b'#' => break,
            b'@' => start = end + 1,
            b' ' | b'\t' | b'<' | b'>' | b'%' | b'{' | b'}' | b'|' | b'\\' | b'^' | b'~' | b'[' | b']' => return 0..0,
            b';' | b'=' | b'&' => return 0..0,
            _ => {}
        }
        end += 1;
    }
    if dot.is_some_and(|dot| dot + 1 < end) { start..end } else { 0..0 }
}

fn strict_domain(url: &[u8]) -> Range<usize> {
    let authority = authority(url);
    let start = authority.start + memchr::memrchr(b'@', &url[authority.clone()]).map_or(0, |at| at + 1);
    if url[start..authority.end].starts_with(b"[") {
        let address = start + 1..find(url, start..authority.end, b"]");
        if address.end < authority.end && text::parse_ipv6(&url[address.clone()]).is_some() { address } else { 0..0 }
    } else {
        host(url, start)
    }
}

fn without_www(url: &[u8], host: Range<usize>) -> Range<usize> {
    host.start + if url[host.clone()].starts_with(b"www.") { 4 } else { 0 }..host.end
}

fn top_level(url: &[u8], host: Range<usize>) -> Range<usize> {
    let start = memchr::memrchr(b'.', &url[host.clone()]).map_or(host.end, |dot| host.start + dot + 1);
    if url[start..host.end].first().is_some_and(u8::is_ascii_digit) { 0..0 } else { start..host.end }
}

/// The last two labels of a host, or three if the middle one is as generic as `co` in `co.uk`.
fn site(url: &[u8], host: Range<usize>) -> Range<usize> {
    const GENERIC: [&[u8]; 13] =
        [b"com", b"net", b"org", b"co", b"edu", b"gov", b"mil", b"ac", b"biz", b"ne", b"or", b"go", b"gob"];
    let labels = url[host.clone()].rsplit(|&byte| byte == b'.');
    let is_in_country = labels.clone().next().is_some_and(|last| last.len() == 2);
    let count =
        if is_in_country && labels.clone().nth(1).is_some_and(|second| GENERIC.contains(&second)) { 3 } else { 2 };
    host.end + 1 - labels.take(count).map(|label| label.len() + 1).sum::<usize>()..host.end
}

fn port_after(url: &[u8], host: Range<usize>) -> Option<u16> {
    let rest = &url[Some(host.end).filter(|_| !host.is_empty())?..find(url, host.end..url.len(), b"/?#")];
    parse_exact(rest.strip_prefix(b"]").unwrap_or(rest).strip_prefix(b":")?)
}

/// The port, or else a second argument or 0.
/// Example: `port('https://example.org:8080/')` gives `8080`.
#[scalar]
fn port(url: &[u8], default: Option<u16>) -> u16 {
    port_after(url, domain(url)).or(default).unwrap_or(0)
}

/// Like `port`, after `domainRFC`.
/// Example: `portRFC('https://me:pw@example.org/', 443)` gives `443`.
#[scalar(name = "portRFC")]
fn port_rfc(url: &[u8], default: Option<u16>) -> u16 {
    port_after(url, strict_domain(url)).or(default).unwrap_or(0)
}

/// Drops the query.
/// Example: `cutQueryString('/a?b=1#c')` gives `/a#c`.
#[scalar]
fn cut_query_string(url: &[u8], out: &mut Vec<u8>) {
    let query = query(url);
    out.extend_from_slice(&url[..query.start]);
    out.extend_from_slice(&url[query.end..]);
}

/// Drops a leading `www.` from the host.
/// Example: `cutWWW('https://www.example.org/')` gives `https://example.org/`.
#[scalar(name = "cutWWW")]
fn cut_www(url: &[u8], out: &mut Vec<u8>) {
    let host = if after_slashes(url).is_some() { strict_domain(url) } else { 0..0 };
    out.extend_from_slice(&url[..host.start]);
    out.extend_from_slice(&url[without_www(url, host).start..]);
}

/// Where the host's part ends, and then each further level, with the separator after it.
pub fn level_ends(url: &[u8]) -> impl Iterator<Item = usize> {
    let after = move |start: usize| url.len().min(find(url, start..url.len(), b"/?#") + 1);
    let first = after_slashes(url).filter(|&start| start > 2 && start < url.len()).map_or(url.len(), after);
    let next = move |&end: &usize| (end..url.len()).find(|&at| !b"/?#".contains(&url[at])).map(after);
    std::iter::successors(Some(first).filter(|&end| end > 0), next)
}

/// The URL up to the host, and then up to each further level.
/// Example: `URLHierarchy('https://example.org/a/b')[2]` gives `https://example.org/a/`.
#[scalar(name = "URLHierarchy")]
fn url_hierarchy(call: &Call) -> Result<Kernel> {
    splitting_url(call, |url, ranges| ranges.extend(level_ends(url).map(|end| 0..end)))
}

/// Like `URLHierarchy`, without the scheme and host.
/// Example: `URLPathHierarchy('https://example.org/a/b')[2]` gives `/a/b`.
#[scalar(name = "URLPathHierarchy")]
fn url_path_hierarchy(call: &Call) -> Result<Kernel> {
    splitting_url(call, |url, ranges| ranges.extend(level_ends(url).skip(1).map(|end| authority(url).end..end)))
}

pub(super) fn splitting_url(call: &Call, split: fn(&[u8], &mut Vec<Range<usize>>)) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect(0, "a string", DataType::is_string)?;
    Ok(Kernel::new(DataType::array(DataType::String), move |args| Ok(pieces(args.strings(0), split))).can_fail(false))
}
