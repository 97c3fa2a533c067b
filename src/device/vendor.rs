//! Who made an adapter, which decides the kernel shapes that are worth trying on it.

use wgpu::{AdapterInfo, DeviceType};

/// Whether the adapter runs on the CPU, as lavapipe and SwiftShader do.
pub fn is_software(info: &AdapterInfo) -> bool {
    info.device_type == DeviceType::Cpu
        || ["llvmpipe", "swiftshader"].iter().any(|name| info.name.to_lowercase().contains(name))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Nvidia,
    Amd,
    Intel,
    Apple,
    /// Phones, and browsers that do not say.
    Other,
    Software,
}

impl Vendor {
    pub fn name(self) -> &'static str {
        match self {
            Self::Nvidia => "nvidia",
            Self::Amd => "amd",
            Self::Intel => "intel",
            Self::Apple => "apple",
            Self::Other => "other",
            Self::Software => "software",
        }
    }
}

/// Metal and browsers give no PCI id, so the name counts too.
pub fn vendor(info: &AdapterInfo) -> Vendor {
    let ids = [(Vendor::Nvidia, 0x10de), (Vendor::Amd, 0x1002), (Vendor::Intel, 0x8086), (Vendor::Apple, 0x106b)];
    let found =
        ids.into_iter().find(|&(vendor, id)| info.vendor == id || info.name.to_lowercase().contains(vendor.name()));
    if is_software(info) { Vendor::Software } else { found.map_or(Vendor::Other, |(vendor, _)| vendor) }
}
