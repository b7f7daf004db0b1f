//! A Vulkan driver that fails on demand, for tests/cli/gpu_faults.rs. It passes every call on to Mesa's lavapipe, and poses as
//! a discrete card by NVIDIA. The file `fault` in the working folder says what goes wrong, from the moment it is there:
//!
//! | word | the driver |
//! |---|---|
//! | `lost` | answers as after a reset |
//! | `deaf` | never returns from a submission |
//! | `stalled` | takes work, and never reports it as finished |
//! | `lazy` | leaves out launches, and reports them as finished, as Metal does with work that failed |
//! | `small` | has 200 MiB of memory |
//! | `narrow` | claims subgroups of 32 threads, which it does not have |

#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "a driver has the interface of C")]
#![allow(non_snake_case, reason = "Vulkan sets the names")]

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int};
use std::sync::Mutex;

/// A handle, or the address of a structure or a function.
type Address = usize;

const NVIDIA: u32 = 0x10de;
const DISCRETE: u32 = 2;
const OUT_OF_DEVICE_MEMORY: i32 = -2;
const DEVICE_LOST: i32 = -4;
const SUBGROUP_SIZE_CONTROL_PROPERTIES: u32 = 1_000_225_000;

unsafe extern "C" {
    fn dlopen(file: *const c_char, flags: c_int) -> Address;
    fn dlsym(library: Address, name: *const c_char) -> Address;
}

/// The functions of lavapipe that this driver stands in for.
static REAL: Mutex<BTreeMap<String, Address>> = Mutex::new(BTreeMap::new());

/// The bytes of each allocation.
static MEMORY: Mutex<BTreeMap<Address, u64>> = Mutex::new(BTreeMap::new());

/// Calls lavapipe's function of this name.
macro_rules! real {
    ($name:literal, $($argument:ident: $type:ty),* => $result:ty) => {{
        let address = REAL.lock().unwrap().get($name).copied().unwrap_or_else(|| exported($name));
        unsafe { std::mem::transmute::<Address, extern "C" fn($($type),*) -> $result>(address)($($argument),*) }
    }};
}

fn exported(name: &str) -> Address {
    let name = std::ffi::CString::new(name).unwrap();
    unsafe { dlsym(dlopen(c"libvulkan_lvp.so".as_ptr(), 2), name.as_ptr()) }
}

fn is(fault: &str) -> bool {
    std::fs::read_to_string("fault").is_ok_and(|text| text.trim() == fault)
}

#[unsafe(no_mangle)]
extern "C" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: Address) -> i32 {
    real!("vk_icdNegotiateLoaderICDInterfaceVersion", version: Address => i32)
}

#[unsafe(no_mangle)]
extern "C" fn vk_icdGetInstanceProcAddr(instance: Address, name: *const c_char) -> Address {
    stand_in(name, real!("vk_icdGetInstanceProcAddr", instance: Address, name: *const c_char => Address))
}

extern "C" fn device_function(device: Address, name: *const c_char) -> Address {
    stand_in(name, real!("vkGetDeviceProcAddr", device: Address, name: *const c_char => Address))
}

fn stand_in(name: *const c_char, real: Address) -> Address {
    let name = unsafe { CStr::from_ptr(name) }.to_str().unwrap().trim_end_matches("KHR");
    let own = match name {
        _ if real == 0 => return 0,
        "vkGetDeviceProcAddr" => device_function as *const (),
        "vkGetPhysicalDeviceProperties" => describe as _,
        "vkGetPhysicalDeviceProperties2" => describe_further as _,
        "vkQueueSubmit" => submit as _,
        "vkGetSemaphoreCounterValue" => look_at_fence as _,
        "vkQueueWaitIdle" => wait_until_idle as _,
        "vkCmdDispatch" => launch as _,
        "vkAllocateMemory" => allocate as _,
        "vkFreeMemory" => free as _,
        _ => return real,
    };
    REAL.lock().unwrap().insert(name.into(), real);
    own.addr()
}

/// The start of a structure in a chain, with its first fields.
#[repr(C)]
struct Link {
    kind: u32,
    next: *mut Link,
    fields: [u32; 2],
}

extern "C" fn describe(card: Address, properties: *mut [u32; 5]) {
    real!("vkGetPhysicalDeviceProperties", card: Address, properties: *mut [u32; 5] => ());
    let [.., maker, _, kind] = unsafe { &mut *properties };
    (*maker, *kind) = (NVIDIA, DISCRETE);
}

extern "C" fn describe_further(card: Address, properties: *mut Link) {
    real!("vkGetPhysicalDeviceProperties2", card: Address, properties: *mut Link => ());
    unsafe {
        let mut link = (*properties).next;
        while !link.is_null() {
            if (*link).kind == SUBGROUP_SIZE_CONTROL_PROPERTIES && is("narrow") {
                (*link).fields = [32; 2];
            }
            link = (*link).next;
        }
    }
}

fn never_return_if(fault: &str) {
    while is(fault) {
        std::thread::park();
    }
}

extern "C" fn submit(queue: Address, count: u32, submissions: Address, fence: Address) -> i32 {
    never_return_if("deaf");
    real!("vkQueueSubmit", queue: Address, count: u32, submissions: Address, fence: Address => i32)
}

extern "C" fn look_at_fence(device: Address, fence: Address, value: *mut u64) -> i32 {
    let result = real!("vkGetSemaphoreCounterValue", device: Address, fence: Address, value: *mut u64 => i32);
    if is("stalled") {
        unsafe { *value = 0 };
    }
    if is("lost") { DEVICE_LOST } else { result }
}

extern "C" fn wait_until_idle(queue: Address) -> i32 {
    never_return_if("stalled");
    let result = real!("vkQueueWaitIdle", queue: Address => i32);
    if is("lost") { DEVICE_LOST } else { result }
}

extern "C" fn launch(commands: Address, x: u32, y: u32, z: u32) {
    if !is("lazy") {
        real!("vkCmdDispatch", commands: Address, x: u32, y: u32, z: u32 => ());
    }
}

extern "C" fn allocate(device: Address, wishes: *const [u64; 3], allocator: Address, memory: *mut Address) -> i32 {
    let (bytes, mut all) = (unsafe { (*wishes)[2] }, MEMORY.lock().unwrap());
    if is("small") && all.values().sum::<u64>() + bytes > 200 << 20 {
        return OUT_OF_DEVICE_MEMORY;
    }
    let result = real!("vkAllocateMemory", device: Address, wishes: *const [u64; 3], allocator: Address, memory: *mut Address => i32);
    all.insert(unsafe { *memory }, bytes);
    result
}

extern "C" fn free(device: Address, memory: Address, allocator: Address) {
    MEMORY.lock().unwrap().remove(&memory);
    real!("vkFreeMemory", device: Address, memory: Address, allocator: Address => ());
}
