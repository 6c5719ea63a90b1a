from ccn_vo.cli.terminal import print_table


def test_a_wide_table_keeps_every_digit(capsys):
    cells = ["2011_09_26_drive_0001_sync", *(f"{number}.2345" for number in range(20))]
    print_table(["Drive", *20 * ["Error"]], [cells])
    assert capsys.readouterr().out.split()[-len(cells) :] == cells
