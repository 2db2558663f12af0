//! What stands for signals on Windows.

use std::fs::File;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};

use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, GenerateConsoleCtrlEvent};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

pub const KILL: i32 = -1;
/// Ctrl-C cannot be sent to one program alone. Ctrl-Break can, and has the same handler.
pub const GENTLE: [i32; 1] = [CTRL_BREAK_EVENT as i32];

pub trait FileExt {
    fn write_all_at(&self, bytes: &[u8], offset: u64) -> std::io::Result<()>;
}

impl FileExt for File {
    fn write_all_at(&self, bytes: &[u8], offset: u64) -> std::io::Result<()> {
        let written = std::os::windows::fs::FileExt::seek_write(self, bytes, offset);
        written.map(|len| assert_eq!(len, bytes.len()))
    }
}

pub fn prepare_for(command: &mut Command, _signal: i32, _is_ignored: bool) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

pub fn send(child: &mut Child, signal: i32) {
    if signal == KILL {
        return child.kill().unwrap();
    }
    // SAFETY: it takes no pointers. It fails only if the child has ended already.
    unsafe { GenerateConsoleCtrlEvent(signal as u32, child.id()) };
}

pub fn was_ended_by(status: ExitStatus, signal: i32) -> bool {
    status.code() == Some(if signal == KILL { 1 } else { STATUS_CONTROL_C_EXIT })
}
