"""Operations for sending a voice note and for choosing the voice."""

from sqlalchemy import func, select, update

from bellpull.assistant.voice.engine import SpeechEngine, VoiceChoice
from bellpull.assistant.voice.schemas import ChooseVoiceArguments, VoiceNoteArguments, Voices
from bellpull.core.callers import Role
from bellpull.core.errors import BellpullError
from bellpull.core.operations import Call, operation
from bellpull.core.operations.fields import Arguments
from bellpull.notices import recordings
from bellpull.notices.active_channels import Channels
from bellpull.notices.models import UNSENT, Notice, NoticeClass, NoticeDraft, NoticeShape
from bellpull.notices.operations.notify import accept_from_caller, notice_for_key, receipt_for
from bellpull.notices.schemas import Receipt
from bellpull.notices.tables import IS_UNSENT, notices

# Each voice note is a message of its own, so a source's further ones become lines, which can share a digest.
MOST_UNSENT = 10
_BACKLOG = f"{MOST_UNSENT} voice notes from this source are waiting already, so it may be a line of a digest."
_UNSENT_NOTES = select(func.count()).select_from(notices).where(IS_UNSENT, notices.c.shape == NoticeShape.VOICE)


class VoiceOperations:
    def __init__(self, engine: SpeechEngine, channels: Channels) -> None:
        self._engine = engine
        self._channels = channels

    def _recall(self, call: Call, public_id: str) -> Receipt:
        return self._receipt(call, notice_for_key(call, public_id), duplicate=True)

    @operation(Role.WORKER, recall=_recall)
    def voice_note(self, call: Call, args: VoiceNoteArguments) -> Receipt:
        """Like notify_user, but spoken as a Telegram voice message where possible.

        Details: elsewhere it goes as text. It is paced like a normal notice, and this answers at once. One that is
        `queued` or `held` is stored and will be delivered, so do not send it again.
        """
        grant = call.caller.grant
        draft = NoticeDraft(
            source=call.caller.source,
            notice_class=NoticeClass.NORMAL,
            kind="voice",
            shape=NoticeShape.VOICE,
            passes_quiet=bool(grant and grant.passes_quiet),
            text=args.text,
            title=args.title,
            key=args.key,
        )
        waiting = call.tx.execute(_UNSENT_NOTES.where(notices.c.source == draft.source)).scalar_one()
        script = _BACKLOG if waiting >= MOST_UNSENT else self._engine.script(call.tx, draft, call.now)
        remark = recordings.goes_as_text(script) if isinstance(script, str) else None
        notice, duplicate = accept_from_caller(call, self._channels, draft, remark)
        if not duplicate and remark is None and notice.status in UNSENT:
            recordings.want(call.tx, notice)
        elif not duplicate and waiting >= MOST_UNSENT:
            # Only after it is stored, so that a retry is still recognised as the same voice note.
            call.tx.execute(update(notices).where(notices.c.seq == notice.seq).values(shape=NoticeShape.LINE))
            notice = notice._replace(shape=NoticeShape.LINE)
        return self._receipt(call, notice, duplicate=duplicate)

    def _receipt(self, call: Call, notice: Notice, *, duplicate: bool) -> Receipt:
        if notice.status not in UNSENT:
            remark = ""
        elif notice.shape is NoticeShape.LINE:
            remark = recordings.goes_as_text("" if notice.deferred_at else _BACKLOG)
        elif recordings.wanted(call.tx, notice):
            remark = "It is spoken first; if that fails, it goes as text."
        else:
            script = self._engine.script(call.tx, notice, call.now)
            remark = recordings.goes_as_text(script if isinstance(script, str) else "")
        return receipt_for(call, self._channels, notice, duplicate=duplicate, remark=remark)

    @operation(Role.OWNER, read_only=True)
    def voices(self, call: Call, args: Arguments) -> Voices:
        """List the installed voices, and say which one speaks voice notes."""
        return self._voices(call)

    @operation(Role.OWNER)
    def choose_voice(self, call: Call, args: ChooseVoiceArguments) -> Voices:
        """Choose the voice of every note that has not been spoken yet. `bellpull voice download` installs one."""
        VoiceChoice.load(call.tx).change(call.tx, name=self._engine.voices.get(args.name).name)
        return self._voices(call)

    def _voices(self, call: Call) -> Voices:
        obstacle = None
        try:
            self._engine.voice(call.tx, call.now)
        except BellpullError as error:
            obstacle = str(error)
        return Voices(installed=self._engine.voices.names(), chosen=self._engine.chosen(call.tx), obstacle=obstacle)
