import csv
import io
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from PIL import Image

from agent.materials.files import Folder
from agent.tools.python import MAX_SHOWN, PythonTool
from agent.types import Attachment

pytestmark = pytest.mark.asyncio(loop_scope="session")

PLOT = "import matplotlib.pyplot as plt\nplt.bar(['a', 'b'], [1, 2])\n"


@pytest.fixture
def files(tmp_path):
    return Folder(tmp_path)


async def test_every_attachment_lies_in_the_folder_whatever_its_name(jail, files):
    attachments = [
        Attachment("export.csv", "a profile", id=await files.keep(b"1"), whole=False),
        Attachment("export.csv", "2"),
        Attachment("../../up.txt", "3"),
        Attachment("..", "4"),
        Attachment("长" * 300 + ".txt", "5"),
        Attachment("erased.csv", "a profile", id="0" * 64, whole=False),
        Attachment("photo.png", image="data:image/png;base64,"),
    ]
    code = "import os\nprint(open('export (2).csv').read(), *sorted(open(name).read() for name in os.listdir()))"
    result = await PythonTool(jail, files, attachments)({"code": code})
    assert (result.text, result.files, result.exact) == ("2 1 2 3 4 5", (), True)


@pytest.mark.parametrize("arguments", [{}, {"code": 3}, {"code": " "}, {"code": "\0"}, {"code": "'\ud800'"}])
async def test_bad_arguments_are_a_failed_result(jail, arguments):
    assert (await PythonTool(jail)(arguments)).failed


async def test_long_output_keeps_its_ends_and_the_error(jail):
    result = await PythonTool(jail)({"code": "for n in range(1000, 9000): print(n)\n1 / 0"})
    assert result.failed and len(result.text) < MAX_SHOWN + 200
    assert result.text.startswith("1000\n") and "8999\nZeroDivisionError" in result.text
    assert {len(line) for line in result.text.splitlines() if line.isdigit()} == {4}


async def test_pandas_reads_what_it_writes_and_prints_whole_figures(jail):
    code = """
import pandas as pd
table = pd.DataFrame({"region": ["华东", "华东"], "sales": [12345678.25, 1e9]})
table.to_excel("t.xlsx"), table.to_parquet("t.parquet"), table.to_csv("t.csv"), table.to_json("t.json")
table.to_excel("t.xlsx", engine="xlsxwriter")
tables = [pd.read_excel("t.xlsx"), pd.read_parquet("t.parquet"), pd.read_csv("t.csv"), pd.read_json("t.json")]
print(pd.Timestamp.today().date())
pd.concat(tables).groupby("region").sales.sum()
"""
    result = await PythonTool(jail, now=datetime(2030, 1, 2, 1, tzinfo=ZoneInfo("Asia/Shanghai")))({"code": code})
    assert result.text.split()[:4] == ["2030-01-02", "region", "华东", "4049382713"]


@pytest.mark.parametrize(
    ("code", "names"),
    [
        (PLOT + "plt.title('left open')", ["chart.png"]),
        (PLOT + "plt.show()\nplt.plot([1])\nplt.show()\nplt.savefig('empty.png')", ["chart (2).png", "chart.png"]),
        (PLOT + "import os\nos.mkdir('out')\nplt.savefig('out/bars.png')\nplt.show()", ["bars.png"]),
    ],
)
async def test_each_figure_comes_back_once(jail, files, code, names):
    result = await PythonTool(jail, files)({"code": code})
    assert (result.text, [file.name for file in result.files]) == ("", names)
    with Image.open(await files.path(result.files[0].id)) as picture:
        assert picture.format == "PNG"


async def test_chinese_labels_render_whichever_font_is_asked_for(jail):
    from matplotlib.font_manager import findSystemFonts

    if not any(name in path.lower() for path in findSystemFonts() for name in ("cjk", "wqy")):
        pytest.skip("no Chinese font is installed")
    execution = await jail.run(PLOT + "plt.title('销售额')\nplt.xlabel('地区', fontname='SimHei')")
    assert (execution.output, list(execution.files)) == ("", ["chart.png"])  # a missing glyph prints a warning


async def test_cells_of_a_csv_that_start_like_a_formula_stay_text(jail):
    risky, plain = ["=1+1", "@SUM(A1)", "-2+3", "+A1", " =A1"], ["-5", "+1.5e3", "-1,234.50", "-3%", "-", "a=b"]
    code = f"""
import csv, os
cells = {risky + plain}
for name, delimiter, encoding in ("a.csv", ",", "utf-8-sig"), ("b.csv", ";", "gbk"), ("c.tsv", "\\t", "utf-16"):
    with open(name, "w", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter).writerows([[*cells, "华东"]])
os._exit(0)
"""
    made = (await jail.run(code)).files
    for name, delimiter, encoding in ("a.csv", ",", "utf-8-sig"), ("b.csv", ";", "gbk"), ("c.tsv", "\t", "utf-16"):
        [row] = csv.reader(io.StringIO(made[name].decode(encoding)), delimiter=delimiter)
        assert row == [*(f"'{cell}" for cell in risky), *plain, "华东"]
