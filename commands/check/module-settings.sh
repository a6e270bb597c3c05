# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Read the settings that bear on loading modules: command lines, modprobe.d and sysctls.
# Each becomes a row KIND NAME VALUE TEXT SOURCE, with tabs between and "-" for an empty field.
# TEXT is the setting as its SOURCE spells it, or the item of a list. For a line of modprobe.d, it is
# as modprobe spells it.
#
#   refuse     the kernel refuses the module NAME
#   close      the kernel loads no module on demand, from boot or ("late") from some time since
#   initcall   the kernel skips the function NAME
#   enforce    the kernel wants signatures
#   fips       the kernel is in FIPS mode
#   resume     the machine resumes from the device NAME
#   blacklist, install, alias and options are as in modprobe.d, with one option to a row.

# command_line_settings SOURCE <LINES
command_line_settings() {
	source=$1 awk -v OFS='\t' '
	function row(kind, name, value, text) {
		return kind OFS name OFS value OFS text OFS ENVIRON["source"] "\n"
	}
	function rows(kind,    count, names, i, all) {
		count = split(value, names, ",")
		for (i = 1; i <= count; i++)
			if (names[i] != "")
				all = all row(kind, names[i], "-",
					      count > 1 ? "\"" names[i] "\" in " text : text)
		return all
	}
	{
		refused = fips = out = ""
		for_init = 0
		# A quote that is never closed runs to the end of the line.
		if (gsub(/"/, "&") % 2)
			$0 = $0 "\""
		for (rest = $0; match(rest, /([^ \t\r"]|"[^"]*")+/); ) {
			word = substr(rest, RSTART, RLENGTH)
			rest = substr(rest, RSTART + RLENGTH)
			gsub(/"/, "", word)
			gsub(/\t/, " ", word)
			text = "\"" word "\""
			key = value = word
			sub(/=.*/, "", key)
			if (!sub(/^[^=]*=/, "", value))
				value = 1
			gsub(/-/, "_", key)
			gsub(/\//, ".", key)
			on = value !~ /^([0nNfF]|[oO][fF])/

			# Programs read the whole line. The kernel stops at "--", and keeps only the
			# last module_blacklist and fips.
			if (key ~ /^(modprobe\.|rd\.driver\.|rd)?blacklist$/) {
				gsub(/-/, "_", value)
				out = out rows("blacklist")
			} else if (key ~ /^[^.]+\.[^.]+$/ && key != "module.sig_enforce") {
				split(key, part, ".")
				out = out row("options", part[1], part[2] "=" value, text)
			} else if (key == "resume" && value != "")
				out = out row("resume", value, "-", text)
			else if (for_init || word == "--")
				for_init = 1
			else if (key == "module_blacklist")
				refused = rows("refuse")
			else if (key == "fips")
				fips = value + 0 ? row("fips", "-", "-", text) : ""
			else if (key == "initcall_blacklist")
				out = out rows("initcall")
			else if (key ~ /^(nomodule|sysctl\.kernel\.modules_disabled)$/ && on ||
				 key == "sysctl.kernel.modprobe" && value !~ /modprobe$/)
				out = out row("close", "-", "-", text)
			else if (key == "module.sig_enforce" && on ||
				 key == "lockdown" && value ~ /^(integrity|confidentiality)$/)
				out = out row("enforce", key, "-", text)
		}
		printf "%s", out refused fips
	}'
}

MODPROBE_DIRECTORIES="/etc/modprobe.d /run/modprobe.d /usr/local/lib/modprobe.d /usr/lib/modprobe.d
	/lib/modprobe.d"

# modprobe_dump [-C PATH]...: with no kernel to look in, modprobe leaves out the modules' own aliases.
modprobe_dump() {
	modprobe --set-version none "$@" --showconfig 2>/dev/null
}

# modprobe_lines [-C PATH]...: print the lines that modprobe takes from its files, or from these.
# It adds some from /proc/cmdline, which are all that it prints when it has no files.
modprobe_lines() {
	{ modprobe_dump -C /dev/null; echo "from files"; modprobe_dump "$@"; } | awk '
		$0 == "from files" { in_files = 1; next }
		!in_files { added[$0]++; next }
		added[$0]-- <= 0 { $1 = $1; print }'
}

# modprobe_settings SOURCE [-C PATH]...
modprobe_settings() {
	local source="$1"

	shift
	modprobe_lines "$@" | source=$source awk -v OFS='\t' '
	function row(value) { print $1, $2, value, "the line \"" $0 "\"", ENVIRON["source"] }
	$1 == "blacklist" { row("-") }
	$1 == "alias" { row($3) }
	$1 == "install" { row(/modprobe.* (--ignore-install|-i)( |$)/ ? "loads" : "-") }
	$1 == "options" {
		for (i = 3; i <= NF; i++) {
			option = $i
			gsub(/"/, "", option)
			row(option ~ /=/ ? option : option "=1")
		}
	}'
}

# modprobe_files TEXT: modprobe does not say where a line is from, so ask it about one file at a time.
# A file hides those of the same name in later directories.
modprobe_files() {
	local line="${1#*\"}" directory file

	for directory in $MODPROBE_DIRECTORIES; do
		printf '%s\n' "$directory"/*.conf
	done | awk -F / '!seen[$NF]++' | while read -r file; do
		! has_line "$(modprobe_lines -C "$file")" "${line%\"}" || printf '%s\n' "$file"
	done | grep . || echo modprobe.d
}

# Print all that holds for this boot, or that a boot loader has ready for the next.
machine_settings() {
	local now file helper

	# shellcheck disable=SC2094 # the argument is only a name to report
	now=$(command_line_settings /proc/cmdline </proc/cmdline)
	[ -z "$now" ] || printf '%s\n' "$now"
	if ! printf '%s\n' "$now" | grep -q ^close; then
		! grep -qsx 1 /proc/sys/kernel/modules_disabled ||
			printf 'close\t-\tlate\t"kernel.modules_disabled=1"\t/proc/sys\n'
		! helper=$(cat /proc/sys/kernel/modprobe 2>/dev/null) ||
			{ [ -x "$helper" ] && [ "${helper%modprobe}" != "$helper" ]; } ||
			printf 'close\t-\tlate\t"kernel.modprobe=%s"\t/proc/sys\n' "$helper"
	fi
	modprobe_settings modprobe.d
	gemcrypt_boot_files \( -name grub.cfg -o -name grubenv -o -name extlinux.conf -o -name cmdline.txt \
		-o -path '*/loader/entries/*.conf' \) | while read -r file; do
		case $file in
		*/cmdline.txt) cat "$file" ;;
		*) sed -En 's/^[[:space:]]*((linux(16|efi)?|options|append)[[:space:]]|kernelopts=)//Ip' \
			"$file" ;;
		esac | command_line_settings "$file"
	done
}

# removal TEXT SOURCE: print how to be rid of a setting.
removal() {
	case $2 in
	/proc/cmdline)
		printf '%s' "remove $1 from the kernel's command line in the boot loader, and reboot" ;;
	/proc/sys)
		printf '%s' "remove $1 from /etc/sysctl.d, or from whatever else sets it, and reboot" ;;
	*/grub.cfg)
		printf '%s' "remove $1 from /etc/default/grub or grub.d, then run: $(
			command -v grub2-mkconfig || echo grub-mkconfig) -o $(quote "$2")" ;;
	*/lib/modprobe.d/*)
		printf '%s' "copy $2 to /etc/modprobe.d, remove $1 from the copy, then run: $(
			initramfs_command all)" ;;
	*/modprobe.d/*)
		printf '%s' "remove $1 from $2, then run: $(initramfs_command all)" ;;
	*.[Ee][Ff][Ii])
		printf '%s' "remove $1 from /etc/kernel/cmdline, and make $2 again" ;;
	*)
		printf '%s' "remove $1 from $2" ;;
	esac
}
