//! The cards that a job scheduler has given this process.
//!
//! Schedulers list the cards in variables that CUDA and ROCm obey and Vulkan does not. On a shared host, any other card
//! is another job's.

use wgpu::Adapter;

use super::{Vendor, vendor};

/// Each variable chooses among the cards that the one before it left.
const VARIABLES: [(Vendor, &str); 3] = [
    (Vendor::Nvidia, "CUDA_VISIBLE_DEVICES"),
    (Vendor::Amd, "ROCR_VISIBLE_DEVICES"),
    (Vendor::Amd, "HIP_VISIBLE_DEVICES"),
];

#[derive(Clone, Debug, PartialEq)]
struct Card {
    /// The PCI address. Schedulers number cards in this order.
    bus: String,
    /// In hexadecimal, with no dashes.
    uuid: String,
}

/// The cards that a list such as `0,2` or `GPU-8932f937` names. As in CUDA, an entry that names none ends the list.
fn named(cards: &[Card], list: &str) -> Vec<Card> {
    let find = |entry: &str| match entry.trim().strip_prefix("GPU-").map(|id| id.replace('-', "").to_lowercase()) {
        Some(id) => cards.iter().find(|card| !id.is_empty() && card.uuid.starts_with(&id)),
        None => cards.get(entry.trim().parse::<usize>().ok()?),
    };
    list.split(',').map_while(find).cloned().collect()
}

/// Drops the adapters of the cards that this process was not given.
pub fn keep_visible(adapters: &mut Vec<Adapter>) {
    for (maker, variable) in VARIABLES {
        let Ok(list) = std::env::var(variable) else { continue };
        let is_concerned = |adapter: &Adapter| vendor(&adapter.get_info()) == maker;
        let card = |adapter: &Adapter| Card { bus: adapter.get_info().device_pci_bus_id, uuid: uuid(adapter) };
        // OpenGL lists each card again, without saying which card an adapter is.
        let is_card = |adapter: &&Adapter| is_concerned(adapter) && adapter.get_info().backend == wgpu::Backend::Vulkan;
        let mut cards: Vec<Card> = adapters.iter().filter(is_card).map(card).collect();
        cards.sort_by(|one, other| one.bus.cmp(&other.bus));
        let own = named(&cards, &list);
        if own.is_empty() && !cards.is_empty() {
            let name = maker.name();
            log::warn!(
                "{variable}={list:?} leaves this process none of the {name} cards; naming an adapter overrides it"
            );
        }
        adapters.retain(|adapter| cards.is_empty() || !is_concerned(adapter) || own.contains(&card(adapter)));
    }
}

fn uuid(adapter: &Adapter) -> String {
    let mut id = ash::vk::PhysicalDeviceIDProperties::default();
    // SAFETY: the handles are only read, and `adapter` keeps them alive. The physical device belongs to this instance,
    // and both have Vulkan 1.1, which the call needs.
    unsafe {
        let Some(raw) = adapter.as_hal::<wgpu::hal::api::Vulkan>() else { return String::new() };
        let instance = raw.shared_instance();
        let version = instance.instance_api_version().min(raw.physical_device_capabilities().properties().api_version);
        if version >= ash::vk::API_VERSION_1_1 {
            let mut properties = ash::vk::PhysicalDeviceProperties2::default().push_next(&mut id);
            instance.raw_instance().get_physical_device_properties2(raw.raw_physical_device(), &mut properties);
        }
    }
    id.device_uuid.map(|byte| format!("{byte:02x}")).concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_names_cards_by_number_or_by_the_start_of_a_uuid() {
        let cards = ["aa11", "bb22", "cc33"].map(|uuid| Card { bus: String::new(), uuid: uuid.to_owned() });
        let uuids = |list: &str| named(&cards, list).into_iter().map(|card| card.uuid).collect::<Vec<_>>().join(" ");
        assert_eq!(
            ["2, 0", "GPU-BB-2", "1,7,0", "", "-1", "GPU-"].map(uuids),
            ["cc33 aa11", "bb22", "bb22", "", "", ""]
        );
    }

    #[test]
    fn a_vulkan_adapter_has_a_uuid() {
        let adapter = &crate::testing::gpu().adapter;
        assert_eq!(uuid(adapter).contains(|digit| digit != '0'), adapter.get_info().backend == wgpu::Backend::Vulkan);
    }
}
