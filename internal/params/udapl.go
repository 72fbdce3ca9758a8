package params

// UDAPL holds the parameters of the transport udapl. The processes of a job need not agree on them.
type UDAPL struct {
	UDAPLInclude []string // names of interface adapters, and CIDR blocks
}

var udapl = []Param{
	{
		"udapl_include", "list of adapters and CIDR blocks", "",
		"The only interface adapters that udapl uses. The addresses within one CIDR block count as one subnet.",
		func(v *Values, text string) (err error) {
			v.UDAPLInclude, err = parseInterfaces(text)
			return err
		},
	},
}
