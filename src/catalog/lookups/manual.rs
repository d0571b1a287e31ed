//! The entries of the functions that look into a table. They have no examples, which would each need one.

use expr::About;

pub const FUNCTIONS: &[&[About]] = &[GENERAL, TYPED];

#[rustfmt::skip]
const GENERAL: &[About] = &[
    About::new("dictGet", "`dictGet('dictionary', 'attribute', key)` gives the attribute for a key, or its default if the key is missing."),
    About::new("dictGetOrDefault", "Like `dictGet`, with a last argument that a missing key gives."),
    About::new("dictGetOrNull", "Like `dictGet`, but a missing key gives NULL."),
    About::new("dictHas", "`dictHas('dictionary', key)` tells whether the dictionary has the key."),
    About::new("dictGetAll", "`dictGetAll('dictionary', 'attribute', text, limit)` gives the values of all nodes of a REGEXP_TREE that match, or at most so many."),
    About::new("dictGetKeys", "`dictGetKeys('dictionary', 'attribute', value)` gives the keys whose attribute has this value."),
    About::new("dictGetHierarchy", "`dictGetHierarchy('dictionary', key)` gives the key and all its ancestors."),
    About::new("dictGetRoot", "`dictGetRoot('dictionary', key)` gives the topmost ancestor of a key, or 0 if the key is missing."),
    About::new("dictIsIn", "`dictIsIn('dictionary', key, ancestor)` tells whether a key is the other, or descends from it."),
    About::new("dictGetChildren", "`dictGetChildren('dictionary', key)` gives the keys whose parent it is."),
    About::new("dictGetDescendants", "`dictGetDescendants('dictionary', key, level)` gives the keys so many levels below it, or all if the level is 0 or left out."),
    About::new("joinGet", "`joinGet('table', 'column', key)` gives a column of the row with this key in a Join table, or the default of its type."),
    About::new("joinGetOrNull", "Like `joinGet`, but a missing key gives NULL."),
];

macro_rules! typed {
    ($($type:ident)*) => {
        &[$(
            About::new(
                concat!("dictGet", stringify!($type)),
                concat!("Like `dictGet`, with the result as ", stringify!($type), "."),
            ),
            About::new(
                concat!("dictGet", stringify!($type), "OrDefault"),
                concat!("Like `dictGetOrDefault`, with the result as ", stringify!($type), "."),
            ),
        )*]
    };
}

const TYPED: &[About] =
    typed!(UInt8 UInt16 UInt32 UInt64 Int8 Int16 Int32 Int64 Float32 Float64 Date DateTime UUID String IPv4 IPv6);
