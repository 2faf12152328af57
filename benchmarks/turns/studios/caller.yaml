district: Canal Quarter
size: 300 square feet
rent: any
sink: any
skylight: any
parking: any
