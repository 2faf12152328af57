"""Every English word that askwise reads or says. A second language would be a second such folder."""
