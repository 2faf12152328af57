service: Eye exam
date: January 12
time: any
name: Colin Ashgrove
phone: 503 555 0147
