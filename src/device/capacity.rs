//! How much memory a graphics card has. WebGPU does not say, so this asks the driver beneath it.

/// `None` if the card shares the host's memory, or the backend does not say.
pub fn dedicated_memory(adapter: &wgpu::Adapter) -> Option<u64> {
    (adapter.get_info().device_type == wgpu::DeviceType::DiscreteGpu).then(|| largest_heap(adapter)).flatten()
}

#[cfg(any(target_os = "linux", target_os = "windows"))]
fn largest_heap(adapter: &wgpu::Adapter) -> Option<u64> {
    const DEVICE_LOCAL: u32 = 1;
    // SAFETY: the handles are only read, and `adapter` keeps them alive. The physical device belongs to this instance.
    let memory = unsafe {
        let raw = adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
        raw.shared_instance().raw_instance().get_physical_device_memory_properties(raw.raw_physical_device())
    };
    let heaps = memory.memory_heaps_as_slice().iter();
    heaps.filter(|heap| heap.flags.as_raw() & DEVICE_LOCAL != 0).map(|heap| heap.size).max()
}

#[cfg(not(any(target_os = "linux", target_os = "windows")))]
fn largest_heap(_: &wgpu::Adapter) -> Option<u64> {
    None
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn a_vulkan_adapter_reports_a_heap() {
        let gpu = crate::testing::gpu();
        assert_eq!(
            super::largest_heap(&gpu.adapter).is_some_and(|bytes| bytes > 1 << 26),
            gpu.info.backend == wgpu::Backend::Vulkan
        );
    }
}
