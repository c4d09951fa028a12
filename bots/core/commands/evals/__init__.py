"""What /eval needs only in chat: attached files, buttons, one message that follows a run, jobs and schedules."""
