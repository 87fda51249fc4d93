"""Every class of operations, in the order in which tool lists and the reference show them. Add a new one here."""

from bellpull.agent.chat.operations import AgentOperations, ProactiveOperations
from bellpull.assistant.books.operations import BookOperations
from bellpull.assistant.briefs.operations import BriefOperations, HeartbeatOperations
from bellpull.assistant.journal.operations import JournalOperations, RestOperations
from bellpull.assistant.memory.operations import MemoryOperations
from bellpull.assistant.voice.operations import VoiceOperations
from bellpull.core.operations import operations_of
from bellpull.core.operations.audit import AuditOperations
from bellpull.core.operations.explain import ExplainOperations
from bellpull.core.operations.tokens import TokenOperations
from bellpull.decisions.operations.asking import AskingOperations
from bellpull.decisions.operations.autonomy import AutonomyOperations
from bellpull.decisions.operations.deciding import DecidingOperations
from bellpull.decisions.operations.gating import GatingOperations
from bellpull.decisions.operations.reading import DecisionReadingOperations
from bellpull.decisions.operations.review import ReviewOperations
from bellpull.inbox.operations.acknowledging import AcknowledgeOperations
from bellpull.inbox.operations.replies import ReplyOperations
from bellpull.inbox.operations.sources import SourceOperations
from bellpull.integrations.calendar.operations import CalendarOperations
from bellpull.integrations.sessions.operations import ReportingOperations, SessionListOperations
from bellpull.integrations.sessions.permissions import PermissionOperations
from bellpull.integrations.weather.operations import WeatherOperations
from bellpull.notices.operations.channels import ChannelOperations
from bellpull.notices.operations.files import FileOperations
from bellpull.notices.operations.notify import NotifyOperations
from bellpull.notices.operations.reading import ReadingOperations
from bellpull.notices.operations.seasons import SeasonOperations
from bellpull.notices.operations.timeline import TimelineOperations
from bellpull.scheduling.jobs.operations import JobOperations
from bellpull.scheduling.monitors.operations import MonitorOperations
from bellpull.scheduling.reminders.operations import PreviewOperations, ReminderOperations
from bellpull.scheduling.triggers.operations import TriggerOperations
from bellpull.scheduling.triggers.rule_operations import RuleOperations
from bellpull.server.health.operations import VitalsOperations
from bellpull.server.pairing import PairingOperations
from bellpull.server.settings.operations import SettingsOperations
from bellpull.server.settings.preview import SettingsPreviewOperations
from bellpull.server.settings.replay import ReplayOperations
from bellpull.server.telegram import TelegramOperations
from bellpull.server.web.sessions import SessionOperations

CLASSES = (
    NotifyOperations,
    ReplyOperations,
    ReadingOperations,
    AcknowledgeOperations,
    TimelineOperations,
    FileOperations,
    SettingsOperations,
    SettingsPreviewOperations,
    SeasonOperations,
    ChannelOperations,
    ReplayOperations,
    VoiceOperations,
    AskingOperations,
    DecisionReadingOperations,
    DecidingOperations,
    ReviewOperations,
    AutonomyOperations,
    SessionListOperations,
    ReportingOperations,
    PermissionOperations,
    GatingOperations,
    ReminderOperations,
    PreviewOperations,
    JobOperations,
    TriggerOperations,
    RuleOperations,
    CalendarOperations,
    WeatherOperations,
    BriefOperations,
    HeartbeatOperations,
    MemoryOperations,
    JournalOperations,
    RestOperations,
    BookOperations,
    ProactiveOperations,
    AgentOperations,
    SessionOperations,
    VitalsOperations,
    MonitorOperations,
    ExplainOperations,
    PairingOperations,
    TelegramOperations,
    SourceOperations,
    TokenOperations,
    AuditOperations,
)
OPERATIONS = tuple(op for owner in CLASSES for op in operations_of(owner))
