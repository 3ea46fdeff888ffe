import pytest

from fitmark.runner import cores


@pytest.mark.parametrize(
    ("group", "files", "expected"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, [2]),
        ("0::/", {"cpu.max": "max 100000"}, []),
        ("0::/hub/ann", {"hub/cpu.max": "50000 100000", "hub/ann/cpu.max": "max 100000"}, [1]),
        ("4:cpu,cpuacct:/a", {"cpu/cpu.cfs_quota_us": "300", "cpu/cpu.cfs_period_us": "100"}, [3]),
        ("4:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, []),
    ],
)
def test_a_cpu_quota_is_read(tmp_path, group, files, expected):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": group}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert cores.quotas(tmp_path) == expected


def test_the_quota_limits_the_slots(monkeypatch):
    monkeypatch.setattr(cores.sys, "platform", "linux")
    monkeypatch.setattr(cores.os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(cores, "quotas", lambda _: [8, 3])
    assert cores.usable_cores() == 3
