#!/machine/bin/busybox sh
# The machine's first process. It runs /machine/job and powers off. Serial port 0 is the kernel's, 1 and 2 carry the
# job's output and errors, and 3 an archive of its status and of the files that were asked for.
[ $$ = 1 ] || exit 1 # Run by mistake on the host, it would power that off.
/machine/bin/busybox --install -s /machine/bin
PATH=/machine/bin
mkdir -p /bin /dev /proc /sys /tmp /machine/results
mount -t devtmpfs devtmpfs /dev
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mkdir /dev/shm
[ -e /bin/sh ] || ln -s /machine/bin/sh /bin/sh
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
for port in 1 2 3; do stty -F /dev/ttyS$port raw 115200; done

# Through pipes, so that the job does not take the ports for a terminal.
{
    {
        sh /machine/job 2>&4 3>&- 4>&-
        echo $? >/machine/results/status
    } 4>&1 >&3 | cat >/dev/ttyS2
} 3>&1 | cat >/dev/ttyS1

sh /machine/collect
tar -cz -C /machine/results . >/dev/ttyS3
poweroff -f
