"""The LMSs that fitmark knows."""

from fitmark.lms import blackboard, brightspace, canvas, moodle

# Canvas comes last because its file names are the easiest to resemble by chance.
SYSTEMS = {
    "blackboard": blackboard.ADAPTER,
    "moodle": moodle.ADAPTER,
    "brightspace": brightspace.ADAPTER,
    "canvas": canvas.ADAPTER,
}
