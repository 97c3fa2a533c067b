//! Large numbers as people type them.

use crate::error::{Error, Result};

/// A whole number such as `1000`, `1,000`, `1e6`, `2.5e3` or `2^40`. It is exact: no float is involved.
pub fn generations(text: &str) -> Result<u128> {
    let wrong = || Error::input("expected a whole number below 2^128, such as 1000, 1e6 or 2^40");
    let mut groups = text.trim().split(',');
    if groups.next().is_some_and(str::is_empty) || groups.any(|group| group.len() != 3) {
        return Err(wrong());
    }
    let text = text.trim().replace(['_', ','], "");
    let value = || -> Option<u128> {
        if let Some((base, exponent)) = text.split_once('^') {
            return base.parse::<u128>().ok()?.checked_pow(exponent.parse().ok()?);
        }
        let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else { return text.parse().ok() };
        let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let decimals = decimals.trim_end_matches('0');
        let zeros = exponent.parse::<u32>().ok()?.checked_sub(decimals.len() as u32)?;
        format!("{whole}{decimals}").parse::<u128>().ok()?.checked_mul(10u128.checked_pow(zeros)?)
    };
    value().ok_or_else(wrong)
}

/// The same with an optional sign, for a column or a row.
pub fn coordinate(text: &str) -> Result<i64> {
    let text = text.trim();
    let (sign, digits) = text.strip_prefix(['-', '−']).map_or((1, text), |digits| (-1, digits));
    let size = generations(digits).ok().and_then(|size| i64::try_from(size).ok());
    size.map(|size| sign * size).ok_or_else(|| Error::input("expected a whole number, such as 120, -4,000 or 2^40"))
}

/// The generation that comes so many after another.
pub fn later(generation: u128, more: u128) -> Result<u128> {
    generation.checked_add(more).ok_or_else(|| Error::input("the generation would pass the limit of 2^128 − 1"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generations_are_exact_in_every_notation() {
        let read = ["1000", "1,000", "1_000", "1e3", "1.0E3", "10^3"].map(|text| generations(text).unwrap());
        assert_eq!(read, [1000; 6]);
        assert_eq!(generations("1.23e30").unwrap(), 123 * 10u128.pow(28));
        for text in ["", "-1", "1.5", "1,5", "1.25e1", "2^128", "1e39", "ten"] {
            let error = generations(text).unwrap_err().to_string();
            assert!(error.starts_with("expected a whole number below 2^128"), "{text}: {error}");
        }
    }
}
