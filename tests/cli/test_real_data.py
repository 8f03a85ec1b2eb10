"""Each real data set goes from its files to a model in one command."""

from pathlib import Path

import pandas as pd
import pytest

COMMANDS = {
    "flight_delays": "--predictors airport_days.csv --responses delays_long.csv.gz --id unit "
    "--as samples --space wasserstein --terms temp,humid,precip,weekday,day_of_year:periodic=365 "
    "--groups date --drop-missing",
    "mortality_wpp": "--predictors life_tables.csv --id name,year --where sex=female "
    "--as histograms --upper 105 --terms year,tfr,growthrate --groups name",
    "fmri_cni": "--predictors subjects.csv --responses corr_dmn12.npz --as matrices "
    "--terms age,sex,diagnosis",
    "fmri_cni series": "--predictors subjects.csv --responses timeseries_dmn12.npz --id subject "
    "--as time-series --terms age,sex",
    "fmri_cni atlas": "--predictors subjects.csv --responses timeseries_aal116_subset.npz "
    "--as time_series --terms age --drop-unmatched --space log_cholesky --shrinkage ledoit_wolf",
    "dti_small64": "--predictors tensors.csv --id i,j,k --as matrices --terms i,j,k --invalid drop",
    "taxi_networks": "--predictors days.csv --responses laplacians.npz --as matrices "
    "--terms day_of_week,avg_temp",
    "ants_colony1": "--predictors edges.csv --id day --as edges --terms day --model global",
    "wind_direction": "--predictors hourly.csv --id origin,time_hour --as angles --value wind_dir "
    "--where wind_speed>0 --where origin=JFK --terms humid,hour:periodic=24 "
    "--groups day_of_year --drop-missing",
    "budget_uk": "--predictors budget.csv --as compositions --terms totexp,income,age,children",
}


@pytest.fixture
def fit_real(command, data_folder):
    def call(name, shuffled=False, without=""):
        words = COMMANDS[name].removesuffix(without).split()
        for word in words:
            if (file := data_folder / name.split()[0] / word).is_file():
                Path(word).unlink(missing_ok=True)
                if shuffled and ".csv" in word:
                    table = pd.read_csv(file, dtype=str, keep_default_na=False)
                    table.sample(frac=1, random_state=0).to_csv(word, index=False)
                else:
                    Path(word).write_bytes(file.read_bytes())
        return command(f"fit {' '.join(words)} --out fit.model")

    return call


def test_no_data_set_is_left_out(data_folder):
    assert {folder.name for folder in data_folder.iterdir() if folder.is_dir()} <= set(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_one_command_fits_and_shuffled_rows_change_nothing(name, fit_real, command):
    rows = []
    for shuffled in False, True:
        result = fit_real(name, shuffled)
        assert result.status == 0, result.err
        if not shuffled:
            pd.read_csv(COMMANDS[name].split()[1], dtype=str)[:3].to_csv("new.csv", index=False)
        rows.append(command("predict fit.model new.csv").table)
    assert len(rows[0]) == 3
    # Rows without ids cannot be sorted, so their sums are rounded in another order.
    pd.testing.assert_frame_equal(*rows, check_exact=name != "budget_uk")


def test_singular_and_indefinite_matrices_are_named_with_an_option(fit_real):
    error = fit_real("fmri_cni atlas", without="--shrinkage ledoit_wolf").err
    assert all(text in error for text in ('"sub-', "is singular", "--shrinkage ledoit_wolf"))
    error = fit_real("dti_small64", without="--invalid drop").err
    assert all(text in error for text in ("28 invalid points", "--invalid drop or nearest"))
