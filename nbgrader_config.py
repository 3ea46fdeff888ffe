c = get_config()  # noqa: F821

# The exchange files your course under this name.
c.CourseDirectory.course_id = "regression"

# Where students fetch and hand in work. Leave it out if you use an LMS.
# c.Exchange.root = "/srv/nbgrader/exchange"

# The gradebook is gradebook.db unless you name a server.
# c.CourseDirectory.db_url = "postgresql+psycopg2://user@host/database"

# nbgrader's own commands and the formgrader's buttons run fitmark's code.
c.GenerateAssignment.exporter_class = "fitmark.course.plugins.ReleaseExporter"
c.Autograde.exporter_class = "fitmark.course.plugins.AutogradeExporter"
c.GenerateFeedback.exporter_class = "fitmark.course.plugins.FeedbackExporter"
c.ExchangeFactory.release_assignment = "fitmark.course.exchange.CheckedRelease"
c.ExportApp.plugin_class = "fitmark.lms.nbgrader_csv.ExportPlugin"
