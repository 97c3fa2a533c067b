//! Compressing what is saved.

/// Higher levels are several times slower on soups, and gain little.
pub const GZIP_LEVEL: flate2::Compression = flate2::Compression::new(3);

pub fn gzipped(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), GZIP_LEVEL);
    std::io::Write::write_all(&mut encoder, bytes).and_then(|()| encoder.finish())
}

/// A file as text for a link or a browser's storage: gzipped, and in URL-safe base64. People keep such links.
pub fn packed(bytes: &[u8]) -> std::io::Result<String> {
    Ok(base64::Engine::encode(&base64::engine::general_purpose::URL_SAFE_NO_PAD, gzipped(bytes)?))
}
