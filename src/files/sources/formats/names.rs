//! The names that tables give their columns, and JSON its keys. If a table has several columns from
//! one list, the name that comes first in the list wins.

pub const URL: &[&str] = &[
    "url",
    "href",
    "link",
    "uri",
    "address",
    "webaddress",
    "pageurl",
    "linkurl",
    "urls",
    "links",
    "website",
];
pub const TITLE: &[&str] = &["title", "name", "pagetitle", "titel", "titre", "description"];
pub const FOLDER: &[&str] = &["folder", "folderpath", "collection", "category"];
pub const TAGS: &[&str] = &["tags", "tag", "labels", "documenttags"];
pub const NOTE: &[&str] = &["note", "notes", "extended"];
pub const DATE: &[&str] = &[
    "timeadded",
    "dateadded",
    "adddate",
    "addedat",
    "added",
    "created",
    "createdat",
    "datecreated",
    "saved",
    "savedat",
    "saveddate",
    "timestamp",
    "date",
    "time",
];
const PASSWORD_ENDINGS: &[&str] = &[
    "password",
    "passwords",
    "passwd",
    "otpauth",
    "passwort",
    "kennwort",
    "motdepasse",
    "contraseña",
    "wachtwoord",
    "senha",
    "пароль",
    "密码",
    "パスワード",
];

/// A name as these lists spell it: in lower case, with only its letters and digits.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn is_password(plain_name: &str) -> bool {
    PASSWORD_ENDINGS.iter().any(|ending| plain_name.ends_with(ending))
}
