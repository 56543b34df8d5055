//! Suggests what a user may have meant by a name that does not exist.

/// Text to append to an error, if one of `names` is close to `wanted`; otherwise nothing.
pub fn did_you_mean<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let distance =
        |name: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &wanted.to_lowercase());
    let nearest = names.into_iter().min_by_key(|name| distance(name));
    let close = nearest.filter(|name| distance(name) <= wanted.len().div_ceil(4));
    close.map_or(String::new(), |name| format!("; did you mean `{name}`?"))
}
