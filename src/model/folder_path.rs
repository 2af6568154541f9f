//! Where a link is filed: a list of folder names, outermost first.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Never empty, and cheap to clone. It dereferences to its names joined by `/`, which is how
/// replies show it; that text cannot tell a folder `CI/CD` from `CD` inside `CI`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FolderPath(Arc<Names>);

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Names {
    joined: Box<str>,
    /// Where each name ends in `joined`.
    ends: Box<[usize]>,
}

impl FolderPath {
    /// Returns `None` if there are no names.
    pub fn of(names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<FolderPath> {
        let mut joined = String::new();
        let mut ends = Vec::new();
        for name in names {
            if !ends.is_empty() {
                joined.push('/');
            }
            joined.push_str(name.as_ref());
            ends.push(joined.len());
        }
        if ends.is_empty() {
            return None;
        }
        Some(FolderPath(Arc::new(Names { joined: joined.into(), ends: ends.into() })))
    }

    /// The folder `name` in `parent`, or at the top.
    pub fn child(parent: Option<&FolderPath>, name: &str) -> FolderPath {
        let names = parent.into_iter().flat_map(FolderPath::names).chain([name]);
        FolderPath::of(names).expect("there is at least `name`")
    }

    /// Takes every `/` for a separator.
    pub fn split(joined: &str) -> FolderPath {
        FolderPath::of(joined.split('/')).expect("splitting gives at least one name")
    }

    /// Splits typed text at each `/`, except one that is written `\/`.
    pub fn segments(typed: &str) -> Vec<String> {
        let mut segments: Vec<String> = Vec::new();
        for part in typed.split('/') {
            match segments.last_mut() {
                Some(last) if last.ends_with('\\') => {
                    last.pop();
                    last.extend(["/", part]);
                }
                _ => segments.push(part.into()),
            }
        }
        segments
    }

    /// The path as a caller would type it, with `\/` for a slash in a name. `segments` reads this
    /// back.
    pub fn typed(&self) -> String {
        // A backslash at the end of a name would escape the separator after it. A space prevents
        // that, and is ignored when the path is looked up.
        let gap = |name: &str| if name.ends_with('\\') { " " } else { "" };
        self.names().map(|name| name.replace('/', "\\/") + gap(name)).collect::<Vec<_>>().join("/")
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        let mut start = 0;
        self.0.ends.iter().map(move |end| {
            let name = &self.0.joined[start..*end];
            start = end + 1;
            name
        })
    }

    pub fn depth(&self) -> usize {
        self.0.ends.len()
    }

    /// Whether `split` would misread its joined text.
    pub fn has_slash_in_a_name(&self) -> bool {
        self.bytes().filter(|byte| *byte == b'/').count() >= self.depth()
    }

    /// The path of each folder from the outermost to this one. `A/B` gives `A` and `A/B`.
    pub fn lineage(&self) -> impl Iterator<Item = FolderPath> {
        (1..=self.depth()).filter_map(|depth| FolderPath::of(self.names().take(depth)))
    }

    /// Whether this is `folder`, or lies below it.
    pub fn is_within(&self, folder: &FolderPath) -> bool {
        self.0.ends.starts_with(&folder.0.ends) && self.starts_with(&**folder)
    }
}

impl Deref for FolderPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.joined
    }
}

impl fmt::Debug for FolderPath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_list().entries(self.names()).finish()
    }
}

/// In JSON it is the list of its names.
impl Serialize for FolderPath {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.names())
    }
}

impl<'de> Deserialize<'de> for FolderPath {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let path = FolderPath::of(Vec::<String>::deserialize(input)?);
        path.ok_or_else(|| serde::de::Error::invalid_length(0, &"a list of folder names"))
    }
}

#[cfg(test)]
mod tests {
    use super::FolderPath;

    #[test]
    fn a_slash_in_a_name_is_no_separator() {
        let slashed = FolderPath::of(["Dev", "CI/CD"]).unwrap();
        let nested = FolderPath::split("Dev/CI/CD");
        assert!(*slashed == *nested && slashed != nested);
        assert!(slashed.has_slash_in_a_name() && !nested.has_slash_in_a_name());
        assert!(nested.is_within(&FolderPath::split("Dev/CI")));
        assert!(!slashed.is_within(&FolderPath::split("Dev/CI")));
        assert!(!FolderPath::split("Devices").is_within(&FolderPath::split("Dev")));
    }
}
