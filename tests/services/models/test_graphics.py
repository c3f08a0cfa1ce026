"""No GPU is needed: the real NVML bindings load a library that is compiled here, and AMD's files are laid out as the kernel does."""

import getpass
import os
import subprocess

import pytest

from dwim.intents.catalog import graphics
from dwim.services.system import gpus
from scripted import Raw
from support import Direct, environment, needs, put, run_json

NVML = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum { OK, UNSUPPORTED = 3, TOO_SMALL = 7 };
struct process { unsigned pid; unsigned long long used; unsigned gpu, compute; };
int nvmlInitWithFlags(unsigned flags) { return OK; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 2; return OK; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, long *card) { *card = index + 1; return OK; }
int nvmlDeviceGetName(long card, char *name, unsigned size) { strcpy(name, card == 1 ? "NVIDIA H100" : "NVIDIA Old"); return OK; }
int nvmlDeviceGetUtilizationRates(long card, unsigned *rates) { static int calls; rates[0] = card == 1 ? 10 + 40 * (calls++ % 3) : 0; return card == 1 ? OK : UNSUPPORTED; }
int nvmlDeviceGetMemoryInfo(long card, unsigned long long *memory) { memory[0] = 80e9; memory[2] = 20e9; return OK; }
int nvmlDeviceGetTemperature(long card, int sensor, unsigned *heat) { *heat = 61; return OK; }
int nvmlDeviceGetPowerUsage(long card, unsigned *power) { *power = 312400; return card == 1 ? OK : UNSUPPORTED; }
int nvmlDeviceGetComputeRunningProcesses_v3(long card, unsigned *count, struct process *list) {
    *count = card == 1 ? 2 : 0;
    if (!*count || !list) return *count ? TOO_SMALL : OK;
    list[0] = (struct process){atoi(getenv("HOLDER")), 18e9};
    list[1] = (struct process){4194303, -1};
    return OK;
}
"""


@pytest.fixture
def nvidia(tmp_path):
    needs("gcc")
    subprocess.run(
        ["gcc", "-shared", "-fPIC", "-o", tmp_path / "libnvidia-ml.so.1", put(tmp_path / "nvml.c", NVML)], check=True
    )
    return {"LD_LIBRARY_PATH": str(tmp_path), "HOLDER": str(os.getpid())}


@pytest.fixture
def amd(home, monkeypatch):
    (
        monkeypatch.setattr(gpus, "CARDS", home / "drm"),
        monkeypatch.setattr(gpus, "PROCESSES", home / "proc"),
        monkeypatch.setattr(gpus, "_nvml", lambda: None),
    )

    def plug_in(celsius):
        files = {
            "vendor": "0x1002",
            "gpu_busy_percent": 5,
            "mem_info_vram_used": 10**9,
            "mem_info_vram_total": 8 * 10**9,
        }
        for name, value in (
            files | {"hwmon/hwmon1/temp1_input": celsius * 1000, "hwmon/hwmon1/power1_average": 35_000_000}
        ).items():
            put(home / "0000:03:00.0" / name, f"{value}\n")
        for name in ("card1", "card1-DP-1"):
            (home / "drm" / name).mkdir(parents=True, exist_ok=True)
            (
                (home / "drm" / name / "device").unlink(missing_ok=True),
                (home / "drm" / name / "device").symlink_to(home / "0000:03:00.0"),
            )

    return plug_in


def test_nvidias_cards_with_their_processes_and_without_what_a_driver_lacks(home, nvidia):
    new, old, *_ = run_json(home, "do", "/gpu", env=environment(home, **nvidia))[1]["result"]
    assert [new[key] for key in ("name", "busy", "used", "total", "celsius", "watts")] == [
        "NVIDIA H100",
        0.1,
        20e9,
        80e9,
        61,
        312.4,
    ]
    assert [(each["user"], each["memory"]) for each in new["processes"]] == [(getpass.getuser(), 18e9), ("", None)]
    assert (old["busy"], old["watts"], old["processes"]) == (None, None, [])


def test_the_pane_is_live_and_needs_no_model(tmux, nvidia):
    tmux.start(**nvidia).enter("/gpu", "NVIDIA H100")
    for text in ("312 W", "61 °C", "19 GB of 75 GB", getpass.getuser(), "▁▅█"):
        tmux.sees(text)
    tmux.press("Escape"), tmux.loses("NVIDIA H100")


def test_amds_card_from_the_kernel_counts_each_client_once(home, amd):
    amd(41)
    for number, client in ((3, 7), (4, 7), (5, 8)):
        put(
            home / f"proc/{os.getpid()}/fdinfo/{number}",
            f"drm-client-id:\t{client}\ndrm-pdev:\t0000:03:00.0\ndrm-memory-vram:\t1000 KiB\n",
        )
        (
            (home / f"proc/{os.getpid()}/fd").mkdir(exist_ok=True),
            (home / f"proc/{os.getpid()}/fd/{number}").symlink_to("/dev/dri/renderD128"),
        )
    (card,) = Direct(home, graphics).result("gpu").rows
    assert (card["busy"], card["celsius"], card["watts"], [each["memory"] for each in card["processes"]]) == (
        0.05,
        41,
        35,
        [2000 << 10],
    )


def test_with_no_card_it_shows_the_processor_and_memory(home, amd):
    result = Direct(home, graphics).result("gpu")
    assert result.rows == [] and [row["name"] for row in result.below["no graphics card was found"].rows] == [
        "cpu",
        "memory",
    ]


def test_while_a_card_is_hot_the_smallest_model_goes_first(asker, scripted, amd):
    files = [{"name": "big:latest", "size": 900}, {"name": "small:latest", "size": 100}]
    server = scripted(
        Raw('{"message": {"content": "Hi"}, "done": true}\n'),
        pages={"/api/show": {}, "/api/ps": {}, "/api/tags": {"models": files}},
    )
    asker.has({name: server.entry(kind="ollama", model=name) for name in ("big", "small")})
    for celsius, name in ((84, "big"), (85, "small")):
        amd(celsius)
        assert asker.ask().name == name
