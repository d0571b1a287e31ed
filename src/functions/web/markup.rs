//! XML and HTML.

use expr::{Function, scalar};
use memchr::memmem;

use crate::text::split::is_space;

pub const FUNCTIONS: &[Function] =
    &[ENCODE_XML_COMPONENT, DECODE_XML_COMPONENT, DECODE_HTML_COMPONENT, EXTRACT_TEXT_FROM_HTML];

const ENTITIES: [(u8, &str); 5] = [(b'<', "lt"), (b'>', "gt"), (b'&', "amp"), (b'"', "quot"), (b'\'', "apos")];

/// Replaces the five characters that mean something in XML by their entities.
/// Example: `encodeXMLComponent('a < b')` gives `a &lt; b`.
#[scalar(name = "encodeXMLComponent")]
fn encode_xml_component(text: &[u8], out: &mut Vec<u8>) {
    let is_special = |byte: &u8| ENTITIES.iter().fold(false, |is_any, entity| is_any | (entity.0 == *byte));
    let (blocks, rest) = text.as_chunks::<16>();
    let append_each = |bytes: &[u8], out: &mut Vec<u8>| {
        for &byte in bytes {
            match ENTITIES.iter().find(|entity| entity.0 == byte) {
                Some((_, name)) => out.extend(b"&".iter().chain(name.as_bytes()).chain(b";")),
                None => out.push(byte),
            }
        }
    };
    for block in blocks {
        let has_special = block.iter().fold(false, |has_any, byte| has_any | is_special(byte));
        if has_special { append_each(block, out) } else { out.extend_from_slice(block) }
    }
    append_each(rest, out);
}

/// Undoes `encodeXMLComponent`, and replaces numbered entities too.
/// Example: `decodeXMLComponent('a &lt; &#233;')` gives `a < é`.
#[scalar(name = "decodeXMLComponent")]
fn decode_xml_component(mut text: &[u8], out: &mut Vec<u8>) {
    let entity = |after: &[u8]| {
        let name = str::from_utf8(&after[..after.iter().take(12).position(|&byte| byte == b';')?]).ok()?;
        let code = match name.strip_prefix('#') {
            Some(hex) if hex.starts_with(['x', 'X']) => u32::from_str_radix(&hex[1..], 16).ok()?,
            Some(decimal) => decimal.parse().ok()?,
            None => ENTITIES.iter().find(|entity| entity.1 == name)?.0.into(),
        };
        Some((char::from_u32(code)?, name.len() + 1))
    };
    while let Some(&byte) = text.split_off_first() {
        match Some(text).filter(|_| byte == b'&').and_then(entity) {
            Some((letter, length)) => {
                out.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
                text = &text[length..];
            }
            None => out.push(byte),
        }
    }
}

/// Replaces the named and numbered entities of HTML.
/// Example: `decodeHTMLComponent('caf&eacute;')` gives `café`.
#[scalar(name = "decodeHTMLComponent")]
fn decode_html_component(text: &[u8], out: &mut Vec<u8>) {
    for run in text.utf8_chunks() {
        html_escape::decode_html_entities_to_vec(run.valid(), out);
        out.extend_from_slice(run.invalid());
    }
}

/// The text of a page, without tags, comments, scripts and styles, and with single spaces.
/// Example: `extractTextFromHTML('<p>a <b>b</b></p><script>c</script>')` gives `a b`.
#[scalar(name = "extractTextFromHTML")]
fn extract_text_from_html(mut page: &[u8], out: &mut Vec<u8>) {
    fn after<'a>(text: &'a [u8], end: &[u8]) -> &'a [u8] {
        memmem::find(text, end).map_or(&[], |found| &text[found + end.len()..])
    }
    /// An end tag within character data ends nothing.
    fn after_element<'a>(mut text: &'a [u8], end_tag: &[u8]) -> &'a [u8] {
        while !text.is_empty() && !text.starts_with(end_tag) {
            text = if text.starts_with(b"<![CDATA[") { after(text, b"]]>") } else { &text[1..] };
        }
        after(text, b">")
    }
    let mut start = out.len();
    let mut owes_space = false;
    while let Some(&byte) = page.split_off_first() {
        let opens = |name: &[u8]| {
            page.strip_prefix(name).and_then(<[u8]>::first).is_some_and(|&next| next == b'>' || is_space(next))
        };
        if byte != b'<' && !is_space(byte) {
            out.extend((owes_space && out.len() > start).then_some(b' ').into_iter().chain([byte]));
            owes_space = false;
        } else if let Some(data) = page.strip_prefix(b"![CDATA[").filter(|_| byte == b'<') {
            out.extend_from_slice(&data[..memmem::find(data, b"]]>").unwrap_or(data.len())]);
            // Character data keeps its own spaces, and none is added beside it.
            page = after(data, b"]]>");
            start = out.len();
        } else if let Some(comment) = page.strip_prefix(b"!--").filter(|_| byte == b'<') {
            page = after(comment, b"-->");
        } else {
            page = match byte {
                b'<' if opens(b"script") => after_element(page, b"</script"),
                b'<' if opens(b"style") => after_element(page, b"</style"),
                b'<' => after(page, b">"),
                _ => page,
            };
            owes_space = true;
        }
    }
}
