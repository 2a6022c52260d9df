"""How the file was read. The notes and cautions are written in `inputs.messages`."""

from analysis.display import output
from analysis.display.output import finding, say
from analysis.display.words import name
from analysis.resampling.analysis import Analysis


def show(analysis: Analysis) -> None:
    data = analysis.data
    output.appendix("How the file was read", "reading")
    if not data.notes:
        say("Every row and column was used as it stands.")
    say("\n".join(f"- {name(note)}" for note in data.notes))
    if len(data.left_out):
        say("`left_out.csv` lists every row and column that was left out, with the reason.")


def headlines(analysis: Analysis) -> None:
    for caution in analysis.data.cautions:
        finding("A caution about the file.", name(caution), section="reading")
