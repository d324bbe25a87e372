#pragma once
#include <linux/types.h>

// The members of kernel types that the programs read. The loader finds each one's true offset in
// the running kernel's BTF.
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct qstr {
  const unsigned char* name;
};
struct super_block {
  unsigned long s_magic;
};
struct inode {
  unsigned short i_mode;
  unsigned long i_ino;
};
struct dentry {
  struct dentry* d_parent;
  struct qstr d_name;
  struct inode* d_inode;
  struct super_block* d_sb;
};
struct vfsmount {
  struct dentry* mnt_root;
};
struct mount {
  struct mount* mnt_parent;
  struct dentry* mnt_mountpoint;
  struct vfsmount mnt;
};
struct path {
  struct vfsmount* mnt;
  struct dentry* dentry;
};
struct file {
  struct path f_path;
  struct inode* f_inode;
  unsigned int f_flags;
  unsigned int f_mode;
  void* private_data;
};
struct fdtable {
  struct file** fd;
};
struct files_struct {
  struct fdtable* fdt;
};
struct fs_struct {
  struct path pwd;
};
struct mm_struct {
  struct file* exe_file;
  unsigned long arg_start;
  unsigned long arg_end;
};
typedef struct {
  int counter;
} atomic_t;
typedef struct {
  unsigned int val;
} kuid_t;
struct signal_struct {
  atomic_t live;
};
struct cred {
  kuid_t uid;
  kuid_t euid;
};
struct thread_info {
  __u32 status;
};
struct task_struct {
  struct thread_info thread_info;
  unsigned int flags;
  int pid;
  int tgid;
  int exit_code;
  char comm[16];
  struct mm_struct* mm;
  struct task_struct* real_parent;
  const struct cred* cred;
  struct fs_struct* fs;
  struct files_struct* files;
  struct signal_struct* signal;
};
struct linux_binprm {
  const char* filename;
  const char* interp;
};
struct sock_common {
  unsigned short skc_family;
  unsigned short skc_num;
};
struct sock {
  struct sock_common __sk_common;
  __u16 sk_protocol;
};
struct socket {
  short type;
  struct sock* sk;
};
struct msghdr {
  void* msg_name;
  int msg_namelen;
};
struct pt_regs {
  unsigned long bx, cx, dx, si, di, r10, orig_ax;
};

#pragma clang attribute pop

enum {
  EPERM = 1,
  ENOENT = 2,
  ENOEXEC = 8,
  EBADF = 9,
  EACCES = 13,
  ENOSPC = 28,
  ERESTARTSYS = 512,
  SIGSTOP = 19,
  TASK_COMM_LEN = 16,
  DNS_PORT = 53,
  AF_INET = 2,
  AF_INET6 = 10,
  AF_PACKET = 17,
  SOCK_RAW = 3,
  SOCK_PACKET = 10,

  S_IFMT = 0170000,
  S_IFSOCK = 0140000,
  S_IFREG = 0100000,
  S_IFDIR = 0040000,
  S_IFIFO = 0010000,
  S_IFBLK = 0060000,
  O_ACCMODE = 3,
  O_TRUNC = 01000,
  OPEN_FOR_EXEC = 0x20,  // __FMODE_EXEC
  FMODE_CREATED = 0x100000,
  PF_KTHREAD = 0x200000,
  TS_COMPAT = 2,
  PTRACE_MODE_ATTACH = 2,
  PROC_SUPER_MAGIC = 0x9fa0,
};
